"""Any classifier behind one interface, for the lab and for `find`."""
