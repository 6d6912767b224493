"""The reader, the labeling keys, and which row comes next."""
