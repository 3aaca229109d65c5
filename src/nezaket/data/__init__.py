"""Fetches public corpora from their makers."""
