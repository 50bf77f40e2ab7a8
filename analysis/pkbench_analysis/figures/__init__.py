"""One module for each figure, and the layouts that they share."""
