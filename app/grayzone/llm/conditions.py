"""The roles in which an LLM grades. Light enough for `grayzone --help`."""

SELF, SELF_BLIND, OTHER, OTHER_BLIND = CONDITIONS = ("self", "self-blind", "other", "other-blind")
# Conditions in which a third party first hears arguments. It scores once after each list of speakers,
# and the two opinions are combined.
DEBATE, ADVOCATE = "debate", "advocate"
SPEAKING_ORDERS = {DEBATE: ([0, 1, 0, 1], [1, 0, 1, 0]), ADVOCATE: ([0, 0], [1, 1])}
ALL_CONDITIONS = (*CONDITIONS, *SPEAKING_ORDERS)
