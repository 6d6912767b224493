"""The two maps' names, in a module light enough for `grayzone --help`."""

BEHAVIOR = "behavior"
TOPIC = "topic"
VIEWS = (BEHAVIOR, TOPIC)
