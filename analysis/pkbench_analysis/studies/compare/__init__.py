"""Designs against a baseline."""
