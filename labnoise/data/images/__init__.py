"""Images as rows of a data set: where they are, and how they are opened."""
