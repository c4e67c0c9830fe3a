"""Pretrained encoders, which turn images and texts into vectors. They need the extra `embed`."""
