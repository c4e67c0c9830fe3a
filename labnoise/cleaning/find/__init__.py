"""`labnoise find`. Its function is in `find.py`, beside its parts."""
