"""`labnoise timing`. Its function is in `timing.py`, beside its parts."""
