"""A verdict sheet that is filled in one row at a time, while others may use its file too."""
