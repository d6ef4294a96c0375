"""Readers and writers. Nothing else in the package opens a file of the user."""
