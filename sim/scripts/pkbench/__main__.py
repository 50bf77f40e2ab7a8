"""`python -m pkbench` is the `pkbench` command."""

from pkbench.cli import main

main()
