"""`Annotations`: several annotators's answers on the same items."""
