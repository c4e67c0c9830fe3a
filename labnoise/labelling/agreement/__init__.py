"""`labnoise agreement`. Its function is in `agreement.py`, beside its parts."""
