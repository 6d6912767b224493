"""Files in and out: the import preview, public data sets and saving."""
