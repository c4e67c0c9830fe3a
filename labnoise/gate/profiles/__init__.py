"""Compare the stored profile of a model's input and steps with the present one."""
