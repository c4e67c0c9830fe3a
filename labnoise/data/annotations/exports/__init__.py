"""A module for each labelling tool's export."""
