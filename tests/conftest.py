import sys

import pytest

USUAL_RECURSION_LIMIT = sys.getrecursionlimit()


@pytest.fixture(autouse=True)
def usual_recursion_limit():
    """Importing py_ecc raises the limit for the whole process, and a user's is not raised."""
    sys.setrecursionlimit(USUAL_RECURSION_LIMIT)
