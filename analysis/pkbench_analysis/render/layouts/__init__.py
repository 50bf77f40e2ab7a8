"""The layouts that several figures share."""
