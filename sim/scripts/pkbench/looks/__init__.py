"""Reading how an author wants figures to look: a matplotlib style, and a look file."""

from pkbench.looks.look_file import Choice, Design, load_design

__all__ = ["Choice", "Design", "load_design"]
