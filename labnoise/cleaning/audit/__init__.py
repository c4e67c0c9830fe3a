"""`labnoise audit`. Its function is in `audit.py`, beside its parts."""
