"""Runs PyOpenCL's long launches and transfers as short slices, so that the desktop does not freeze.

    import clslice
    clslice.enable(budget="4ms")  # Before the first OpenCL call.

The manual is docs/reference/python.md.
"""

from ._arguments import launch, set_args
from ._enable import enable, is_enabled
from ._errors import ArgumentError, BadInput, Cancelled, Error, TooLate
from ._frames import Reservation, reserve
from ._jobs import (Progress, State, Statistics, cancel, cancel_queue, exempt, pause, progress, resume, set_time_limit,
                    state, statistics)
from ._library import library as _c
from ._options import OptionValue, budget_ms, get_option, options, set_options, share
from ._waiting import ProgressBar, wait
from ._warnings import on_warning, poll_warnings

__all__ = [
    "ArgumentError", "BadInput", "Cancelled", "Error", "OptionValue", "Progress", "ProgressBar", "Reservation", "State",
    "Statistics", "TooLate", "budget_ms", "cancel", "cancel_queue", "enable", "exempt", "get_option", "is_enabled",
    "launch", "on_warning", "options", "pause", "poll_warnings", "progress", "reserve", "resumable_header", "resume",
    "set_args", "set_options", "set_time_limit", "share", "state", "statistics", "wait",
]

__version__: str = _c.clslice_version().decode()


def resumable_header() -> str:
    """The text to put in front of a source with marked loops. Build errors keep that source's line numbers."""
    header: bytes = _c.clslice_resumable_header()
    return header.decode()
