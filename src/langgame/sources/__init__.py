"""Readers of recorded games."""
