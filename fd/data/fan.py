"""A simulated mine fan after Entropy 25(8), 1233, whose own recordings are private."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from fd.data.simulated import Simulated
from fd.signals.bearing import NORMAL
from fd.signals.rig import Rig


@dataclass(frozen=True)
class Fan(Simulated):
    fs: float = 10000.0
    rpm: float = 525.0
    speeds: Sequence[float] = (1.0,)
    bearings: int = 8
    seconds: float = 3.2
    healthy_seconds: float = 16.0

    rig: ClassVar[Rig] = Rig(severity_db=(-7.0, 1.0), blades=16)
    # The first faulty bearing is the paper's: the outer race of the QJ330N2.
    states: ClassVar[dict[str, tuple[str, ...]]] = {
        NORMAL: (NORMAL,),
        "fault": ("outer", "inner", "outer", "ball"),
    }
    types: ClassVar[tuple[str, ...]] = ("QJ330N2", "NU220ECM", "NU330RCM")
