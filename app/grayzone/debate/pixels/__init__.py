"""The pixel-reveal debate of Irving, Christiano and Amodei (arXiv 1805.00899, section 3.1)."""
