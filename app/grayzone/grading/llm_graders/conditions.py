"""The names of the ways to ask, in a module light enough for `grayzone --help`."""

SELF, SELF_BLIND, OTHER, OTHER_BLIND = CONDITIONS = ("self", "self-blind", "other", "other-blind")
# A third party that first hears arguments. Each list is one hearing's speakers; the scores are averaged.
SPEAKING_ORDERS = {"debate": ([0, 1, 0, 1], [1, 0, 1, 0]), "advocate": ([0, 0], [1, 1])}
ALL_CONDITIONS = (*CONDITIONS, *SPEAKING_ORDERS)
STATED, LOGPROBS = METHODS = ("stated", "logprobs")
USUAL_CONCURRENCY = 96
