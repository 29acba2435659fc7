"""Pictures and clips of scenes. Nothing here runs unless the host has something that can make them."""
