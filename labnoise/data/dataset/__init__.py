"""`Dataset`: rows with features and one label each."""
