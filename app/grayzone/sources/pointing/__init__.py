"""Reading a nested file by paths that point at its records and at what is said in them."""
