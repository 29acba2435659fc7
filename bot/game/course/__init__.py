"""A scenario as one table plays it: its scenes, its goals, who is present and what its heroes can do."""
