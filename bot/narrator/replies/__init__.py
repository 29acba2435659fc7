"""Reading what the model writes for a turn."""
