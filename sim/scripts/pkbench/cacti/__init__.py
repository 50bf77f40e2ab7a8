"""Running CACTI, to make the tables from which energy and area are computed."""
