"""`labnoise review`. Its function is in `review.py`, beside its parts."""
