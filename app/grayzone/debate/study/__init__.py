"""The pixel debate as a study: decks, participants' results, and what they show."""
