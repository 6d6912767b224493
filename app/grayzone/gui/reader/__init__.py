"""The panel in which a response is read and labeled."""
