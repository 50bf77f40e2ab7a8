"""Reading and selecting stored rows, and the guard against mixing unlike ones."""
