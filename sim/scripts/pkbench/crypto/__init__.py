"""The host's own cryptography: arithmetic, test keys and curve files."""
