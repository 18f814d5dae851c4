"""Fitting the weights of `align` and `community` to recorded games."""
