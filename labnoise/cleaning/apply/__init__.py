"""`labnoise apply`. Its function is in `apply.py`, beside its parts."""
