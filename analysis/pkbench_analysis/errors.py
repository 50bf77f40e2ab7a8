"""The errors that a user can cause. The command line turns them into one message."""


class AnalysisError(Exception):
    """Bad input. The message names the cause and, where known, the fix."""


class Unsupported(AnalysisError):
    """The selected rows cannot give this figure or table. The message says which rows would."""
