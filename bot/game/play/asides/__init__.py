"""What is done between turns, with no vote."""
