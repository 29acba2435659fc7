"""Adventures that were written for a human game master. Each kind of file becomes Markdown, and that becomes a map."""
