"""Elliptic curves on the host, in plain Python integers that share nothing with any guest."""

from pkbench.crypto.curves.binary import BinaryCurve
from pkbench.crypto.curves.curve import Curve, Point
from pkbench.crypto.curves.prime import PrimeCurve
from pkbench.crypto.curves.shipped import NIST_NAMES, named

__all__ = ["NIST_NAMES", "BinaryCurve", "Curve", "Point", "PrimeCurve", "named"]
