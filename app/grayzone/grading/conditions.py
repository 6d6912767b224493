"""The names of the ways to ask, in a module light enough for `grayzone --help`."""

SELF, SELF_BLIND, OTHER, OTHER_BLIND = CONDITIONS = ("self", "self-blind", "other", "other-blind")
STATED, LOGPROBS = METHODS = ("stated", "logprobs")
USUAL_CONCURRENCY = 96
