"""What prime and binary curves have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

# Affine coordinates; None is the point at infinity.
Point = tuple[int, int] | None


@dataclass(frozen=True, kw_only=True)
class Curve(ABC):
    """A curve with a base point. `order` is that point's, or None where it is unknown."""

    a: int
    b: int
    base: tuple[int, int]
    order: int | None = None

    @property
    @abstractmethod
    def bits(self) -> int:
        """The size of a field element."""

    @property
    @abstractmethod
    def field_size(self) -> int:
        """The number of field elements."""

    @property
    def widest_bits(self) -> int:
        """The size of the widest parameter: the order can be one bit wider than the field."""
        return max(self.bits, (self.order or 0).bit_length())

    @abstractmethod
    def contains(self, point: Point) -> bool:
        """Whether the coordinates are field elements that satisfy the curve's equation."""

    @abstractmethod
    def negate(self, point: Point) -> Point: ...

    @abstractmethod
    def add(self, first: Point, second: Point) -> Point: ...

    @abstractmethod
    def multiply(self, scalar: int, point: Point) -> Point:
        """`scalar` times `point`, for a scalar of zero or more."""

    @abstractmethod
    def decompress(self, x: int, y_bit: int) -> Point:
        """The point with this compressed form (SEC 1, 2.3.4), or None if there is none."""
