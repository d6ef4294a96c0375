"""From a file's text to a table of names and numbers."""
