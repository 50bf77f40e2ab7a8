"""Runs pip, and keeps a copy of the source archive that it fetches.

`pip download` would run the package's setup.py: that of zenroom, which holds AMCL, runs make for
12 seconds and then fails. So the caller asks for a hash that no file has. pip then finds and
fetches the archive by its own rules, opens it to check it, and goes no further. A library such as
unearth would find it too, but reads none of pip's settings for mirrors, proxies and certificates.

Usage: python -P pip_archive.py COPY PIP-ARGUMENT...
"""

import runpy
import shutil
import sys
from typing import Any


def main() -> None:
    copy = sys.argv.pop(1)
    seen = set()

    def on_event(event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and details[1] == "r":
            path = str(details[0])
            # Copying opens the file too.
            if path.endswith(".tar.gz") and path not in seen:
                seen.add(path)
                shutil.copyfile(path, copy)

    sys.addaudithook(on_event)
    runpy.run_module("pip", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
