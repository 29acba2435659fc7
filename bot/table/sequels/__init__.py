"""Writing a sequel: what the last adventure left, asking the model, and tying its answers to the past."""
