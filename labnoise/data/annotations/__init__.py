"""`Annotations`: several people's answers on the same items."""
