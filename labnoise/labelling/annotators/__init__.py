"""`labnoise annotators`. Its function is in `annotators.py`, beside its parts."""
