"""Read and write tables, and read their cells as numbers, dates, labels and ids."""
