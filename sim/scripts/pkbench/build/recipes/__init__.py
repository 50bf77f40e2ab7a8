"""Steps that prepare a library's sources. A pin names one as `recipe = "module.function"`."""
