"""Turning a project's run script into a manifest. The script is read, and never run."""
