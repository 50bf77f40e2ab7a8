"""Elliptic curves on the host, in plain Python integers that share nothing with any guest."""

from pkbench.curves.binary import BinaryCurve
from pkbench.curves.curve import Curve, Point
from pkbench.curves.prime import PrimeCurve
from pkbench.curves.shipped import NIST_NAMES, named

__all__ = ["NIST_NAMES", "BinaryCurve", "Curve", "Point", "PrimeCurve", "named"]
