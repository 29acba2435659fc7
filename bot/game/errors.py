class Refused(Exception):
    """A request that changed nothing. The message is for the person who asked, as plain text."""
