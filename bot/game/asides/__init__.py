"""What is done between two turns, with no vote: free moves, talk and the host's corrections."""
