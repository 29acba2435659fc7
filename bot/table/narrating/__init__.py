"""A table's work with the model: rulings, drafts, turns and chapters."""
