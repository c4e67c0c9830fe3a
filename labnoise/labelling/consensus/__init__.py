"""`labnoise consensus`. Its function is in `consensus.py`, beside its parts."""
