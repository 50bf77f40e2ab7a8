"""For the same area, what best cures instruction stalls."""
