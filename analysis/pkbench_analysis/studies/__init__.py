"""One folder for each question that the rows can answer."""
