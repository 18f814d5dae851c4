"""The blocks world of SHRDLURN."""
