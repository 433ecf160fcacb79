"""Frame reservations. See docs/reference/scheduling.md."""

from __future__ import annotations

import contextlib
import ctypes
import threading
from typing import Callable, Iterator

import pyopencl as cl

from ._errors import BadInput
from ._library import check, handle, library


class Reservation:
    """Made by reserve(). It is in force until close(), the end of its `with` block, or its last reference."""

    def __init__(self, raw: ctypes.c_void_p) -> None:
        self._raw = raw
        self._lock = threading.RLock()  # Keeps close() from freeing what another thread is using.

    def __del__(self) -> None:
        self.close()

    def begin_frame(self) -> None:
        """Call it as each frame's work for the device starts. The next frame is expected one period later."""
        self._mark(library.clslice_begin_frame)

    def end_frame(self) -> None:
        """Optional: gives back what is left of this frame's time."""
        self._mark(library.clslice_end_frame)

    @contextlib.contextmanager
    def frame(self) -> Iterator[None]:
        """begin_frame() and end_frame() around a `with` block."""
        self.begin_frame()
        try:
            yield
        finally:
            self.end_frame()

    def close(self) -> None:
        with self._lock:
            raw, self._raw = self._raw, ctypes.c_void_p()
            library.clslice_release_reservation(raw)

    def __enter__(self) -> Reservation:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _mark(self, function: Callable[[ctypes.c_void_p], int]) -> None:
        with self._lock:
            if not self._raw:
                raise BadInput("the reservation has been closed")
            check(function(self._raw))


def reserve(device: cl.Device, *, period_ms: float, frame_ms: float) -> Reservation:
    """Keeps the device free for `frame_ms` from the start of each frame."""
    raw = ctypes.c_void_p()
    check(library.clslice_reserve(handle(device, cl.Device), float(period_ms), float(frame_ms), raw))
    return Reservation(raw)
