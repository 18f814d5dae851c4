"""Worlds: what can be done, and what comes of it."""
