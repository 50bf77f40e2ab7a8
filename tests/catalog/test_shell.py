"""A script's words, held to those that a real shell passes."""

import subprocess

import pytest

from pkbench.importing.script import read_script

LINES = [
    *("a b", '"a  b" c', "a'b c'd", 'a"b c"d', "a\\ b", '"a\\"b"', "'>' x", '">" x', "2 >f"),
    *("a>f", "a >f b", ">f a b", "a <i >f", "a<i>f", "a >f 2>&1", "a 2>&1 b", "a >>f b c"),
    *("a#b c", "a # b", "a \\\n b", "a\\\nb", '"a\\\nb"', "'a\\b'", '"a\\b"', "'' x", '"" x'),
    *("k=v -D=1", '-z "this is a test" -u a@b.c', "1 2 3 >f", "0x0 0x0 50 > f"),
    *("a ] b", "a = b", "a == b", "'it'\\''s'", '"it\'s"', "'say \"x\"'", "a,b @l", "é ü"),
    *("> 'o f' a", "a >&2 b", '"a" \\"b', "a\\>b", "a 2>> f b"),
]


@pytest.mark.parametrize("line", LINES)
def test_a_line_has_the_words_that_sh_gives_it(tmp_path, line):
    for name in ("t", "i"):
        (tmp_path / name).touch()
    (tmp_path / "run.sh").write_text(f"t {line}\n", encoding="utf-8")
    recorder = 't() { printf "%s\\0" "$@" > words; }; . ./run.sh'
    subprocess.run(["sh", "-c", recorder], cwd=tmp_path, check=True)
    (read,) = read_script(tmp_path / "run.sh")
    assert list(read.command.words[1:]) == (tmp_path / "words").read_text().split("\0")[:-1]
