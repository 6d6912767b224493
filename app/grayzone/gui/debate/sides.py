"""The two debaters' names and colors, which belong to the sides and never to honesty."""

SIDE_NAMES = ("Blue", "Orange")
SIDE_COLORS = ("#3FA7F5", "#F5A623")
NEUTRAL = "#B8BEC8"
