"""Reads and writes users' files, streamed, and leaves their cells as they are."""
