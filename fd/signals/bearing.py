"""Bearing geometry and the fault frequencies that follow from it."""

import math
from dataclasses import astuple, dataclass

from fd.errors import InputError

NORMAL = "normal"
FAULTS = ("inner", "outer", "ball", "cage")


@dataclass(frozen=True)
class Orders:
    """Fault frequencies as multiples of the shaft's. `bsf` is the ball's spin."""

    bpfi: float
    bpfo: float
    bsf: float
    ftf: float

    def __post_init__(self) -> None:
        if not (all(0 < order < 200 for order in astuple(self)) and self.ftf < 1):
            raise InputError(
                f"orders {astuple(self)}: give BPFI,BPFO,BSF,FTF as multiples of the shaft speed, not in Hz "
                "(a 6205 has 5.415,3.585,2.357,0.398)."
            )

    def impact(self, fault: str) -> float:
        """Impacts per shaft revolution. A damaged ball strikes both races, so twice per spin."""
        return {"inner": self.bpfi, "outer": self.bpfo, "ball": 2 * self.bsf, "cage": self.ftf}[fault]

    def slipped(self, slip: float) -> Orders:
        """The orders when the cage runs slower by the share `slip`. BPFI + BPFO stays the element count."""
        keep = 1 - slip
        return Orders(self.bpfi + slip * self.bpfo, keep * self.bpfo, keep * self.bsf, keep * self.ftf)


@dataclass(frozen=True)
class Geometry:
    """Rolling-element count, element and pitch diameters in one unit, and contact angle."""

    elements: float
    element_diameter: float
    pitch_diameter: float
    angle_deg: float = 0.0

    def __post_init__(self) -> None:
        if not (
            self.elements >= 3
            and 0 < self.element_diameter < self.pitch_diameter
            and 0 <= self.angle_deg <= 90
        ):
            raise InputError(
                f"geometry {astuple(self)}: give N,d,D,ANGLE, with at least 3 elements, the element diameter "
                "below the pitch diameter, and an angle of 0 to 90 degrees."
            )

    @property
    def orders(self) -> Orders:
        ratio = self.element_diameter / self.pitch_diameter
        r = ratio * math.cos(math.radians(self.angle_deg))
        return Orders(
            bpfi=self.elements / 2 * (1 + r),
            bpfo=self.elements / 2 * (1 - r),
            bsf=(1 - r**2) / (2 * ratio),
            ftf=(1 - r) / 2,
        )
