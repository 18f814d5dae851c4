"""`align` and `community`: word alignment and memory make features, and a fitted listener scores them."""
