"""`labnoise plan`. Its function is in `plan.py`, beside its parts."""
