"""What is known of the maps without loading a library, as `grayzone --help` and reopening need."""

from dataclasses import dataclass

BEHAVIOR = "behavior"
TOPIC = "topic"
VIEWS = (BEHAVIOR, TOPIC)
# The setting that names the texts which the topic map shows. It is empty for the responses.
TOPIC_OF = "topic map of"
# How the stage that runs UMAP begins.
LAYING_OUT = "Laying out"
# Raised whenever the behavior vectors change, so that stored maps are computed again.
BEHAVIOR_VERSION = 2
# Up to this share of new points join the map that the analyst knows. More may well change its shape.
FEW_ADDED = 0.2


@dataclass(frozen=True)
class Region:
    """A region's name and where it stands. The name is "" if nothing in its texts sets it apart."""

    name: str
    x: float
    y: float
