"""Asking the model for a sequel, and tying what it writes to the adventure before."""
