import sys
import warnings
from pathlib import Path
from types import FrameType


class SetupWarning(UserWarning):
    """A set-up that is legal but seldom meant."""


def warn(message: str) -> None:
    """The library calls this too. The warning points at the caller's own line."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, SetupWarning, stacklevel=level)
