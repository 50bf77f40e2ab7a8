"""The errors that a user can cause. The command line turns them into one message."""


class PkbenchError(Exception):
    """Bad input or a missing tool. The message names the cause and, where known, the fix."""


class RunError(PkbenchError):
    """One workload failed to build, run or pass its check. The rest of a sweep goes on."""


class PkbenchWarning(UserWarning):
    """What the API raises where the command line prints a note."""


class FailedRunsWarning(PkbenchWarning):
    """The database records runs that failed, and so have no row."""


class VersionsWarning(PkbenchWarning):
    """The chosen rows come from more than one version of a program or of the engine."""
