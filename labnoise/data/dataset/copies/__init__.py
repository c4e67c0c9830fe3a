"""The duplicate detector that `find` and the lab share. Start at `detect.py`."""
