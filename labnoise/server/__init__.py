"""A `LiveSheet` as a page in the browser."""
