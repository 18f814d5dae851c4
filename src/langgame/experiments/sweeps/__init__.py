"""Sweeps over learners, their parameters and category models, here or on a Dask cluster."""
