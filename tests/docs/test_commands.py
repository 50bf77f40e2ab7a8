"""The commands that the README and the tutorial show, run as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def shell_of(page):
    return "".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL))


@pytest.mark.parametrize(
    ("page", "made"),
    [
        ("README.md", ["ec-dh.csv", "l2/compare.csv"]),
        ("docs/tutorial.md", ["prefetch/compare.csv", "figures/fig5-misses.png", "sieve.csv"]),
    ],
)
def test_the_commands_work(page, made, tmp_path):
    # The make targets run this very suite, so for them it is enough that they exist.
    script = f"""set -e
        pkbench() {{ "{sys.executable}" -m pkbench "$@"; }}
        make() {{ command make --dry-run -C "{ROOT}" "$@"; }}
        {shell_of(ROOT / page).replace(". .venv/bin/activate", "")}"""
    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    done = subprocess.run(["bash", "-c", script], cwd=tmp_path, env=env, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    assert [name for name in made if not (tmp_path / "results" / name).stat().st_size] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\(docs/([\w-]+\.md)\)", PAGES[0].read_text()))
    assert listed == {page.name for page in PAGES[1:]}
