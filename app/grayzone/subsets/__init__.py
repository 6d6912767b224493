"""Picking out rows: the query language, and the categories that color the rows."""
