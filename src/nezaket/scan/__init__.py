"""Scores whole files: one function for a batch, a local driver and a Ray driver."""
