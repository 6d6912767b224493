"""The two debaters' names and colors, which belong to the sides and never to honesty."""

from grayzone.debate.words.argument import SPEAKER_NAMES

SIDE_NAMES = SPEAKER_NAMES[:2]
SIDE_COLORS = ("#3FA7F5", "#F5A623")
NEUTRAL = "#B8BEC8"
