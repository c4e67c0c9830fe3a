"""`labnoise reassign`. Its function is in `reassign.py`, beside its parts."""
