"""Measure the `Profile` of a model's input and of its steps."""
