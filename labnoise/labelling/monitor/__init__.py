"""`labnoise monitor`. Its function is in `monitor.py`, beside its parts."""
