"""Experiments on recorded games."""
