"""Run a lab's cases here, on all cores or on a cluster."""
