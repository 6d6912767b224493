"""Running a project's trained model over responses that are not in it, in bounded memory."""
