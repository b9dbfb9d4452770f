import sys
import time
from typing import Any

QUIET_SECONDS = 2


class Progress:
    """A bar for a run that lasts. `wanted` is True, False, or None for a bar in terminals and notebooks only."""

    __slots__ = ("_bar", "_first", "_last", "_start", "_wanted")

    def __init__(self, first: int, last: int, wanted: bool | None) -> None:
        self._first, self._last, self._wanted = first, last, wanted
        self._start = time.monotonic()
        self._bar: Any = None

    def __call__(self, step: int) -> None:
        if self._bar is not None:
            self._bar.update(step - self._first - self._bar.n)
        elif self._wanted or (self._wanted is None and time.monotonic() > self._start + QUIET_SECONDS and watched()):
            from tqdm.auto import tqdm

            total, done = self._last - self._first, step - self._first
            self._bar = tqdm(total=total, initial=done, unit=" steps", leave=bool(self._wanted))

    def close(self, step: int) -> None:
        if self._bar is not None:
            self(step)
            self._bar.close()


def watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
