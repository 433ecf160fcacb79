"""A wait that can be interrupted, and that shows progress."""

from __future__ import annotations

import math
import time
from typing import Any, Callable, Iterable, Protocol, Sequence, Union

import pyopencl as cl
import pyopencl.array

from . import _jobs
from ._errors import BadInput, Cancelled, Error
from ._library import Status, error_of, handle, library
from ._warnings import poll_warnings

# Python runs its signal handlers only between two calls of the library, so this is the longest that Ctrl-C goes unseen.
_STEP_SECONDS = 0.002
_REPORT_SECONDS = 0.05

# For the slices that are on the device at a Ctrl-C. One that never returns must not keep the prompt from the user.
_DRAIN_SECONDS = 1.0


class ProgressBar(Protocol):
    """What wait() needs of a progress bar. tqdm's have it."""

    total: Any
    n: Any

    def update(self, n: Any) -> object:
        ...


Waitable = Union[cl.Event, pyopencl.array.Array]


def _events_of(what: Waitable | Iterable[Waitable]) -> list[cl.Event]:
    events: list[cl.Event] = []
    for one in what if isinstance(what, Iterable) and not isinstance(what, pyopencl.array.Array) else [what]:
        events += one.events if isinstance(one, pyopencl.array.Array) else [one]
    for event in events:
        handle(event, cl.Event)
    return events


def _reporter(target: ProgressBar | Callable[[float], object]) -> Callable[[float], object]:
    if callable(target):
        return target
    bar = target
    if not all(hasattr(bar, name) for name in ("total", "n", "update")):
        raise TypeError(f"progress must be a function or a bar such as tqdm's, not {type(bar).__name__}")
    if bar.total is None:
        bar.total = 100
    return lambda fraction: bar.update(max(0, (bar.total if fraction >= 1 else int(fraction * bar.total)) - bar.n))


def _wait_for_all(events: Sequence[cl.Event], timeout: float, report: Callable[[float], object] | None) -> list[Error]:
    """Returns the errors with which they ended."""
    def report_progress() -> None:
        if report is not None:
            report(sum(_jobs.progress(event).fraction for event in events) / len(events) if events else 1.0)
        poll_warnings()

    errors = []
    next_report = time.monotonic()
    deadline = next_report + timeout
    for event in events:
        while True:
            now = time.monotonic()
            status = library.clslice_wait(event.int_ptr, 1000 * max(0.0, min(_STEP_SECONDS, deadline - now)))
            if status not in (Status.SUCCESS, Status.TIMED_OUT):
                errors.append(error_of(status))
            if now >= next_report:
                report_progress()
                next_report = time.monotonic() + _REPORT_SECONDS
            if status != Status.TIMED_OUT:
                break
            if now >= deadline:
                raise TimeoutError(f"the work has not ended within {timeout:g} s, and goes on")
    report_progress()
    return errors


def _stop(events: Sequence[cl.Event]) -> None:
    # The whole queue, since what is waited for is often the last stage, and what runs is an earlier one.
    for queue in {event.command_queue for event in events if not isinstance(event, cl.UserEvent)}:
        _jobs.cancel_queue(queue)
    for event in reversed(events):  # For those whose queue the program has let go of.
        _jobs.cancel(event)
    try:
        _wait_for_all([event for event in events if _jobs.progress(event).is_job], _DRAIN_SECONDS, None)
    except TimeoutError:
        pass


def wait(what: Waitable | Iterable[Waitable], *, timeout: float | None = None,
         progress: ProgressBar | Callable[[float], object] | None = None) -> None:
    """Waits for an event, an array, or several of them, with the GIL released.

    `progress` is a bar such as tqdm's, or a function that is given the part that is done, from 0 to 1. It is called
    on this thread, about 20 times a second and once at the end.

    Once all have ended, it raises Error if one failed, or else Cancelled if one was cancelled. After `timeout` seconds
    it raises TimeoutError, and the work goes on. KeyboardInterrupt cancels all that their queues hold, and is raised.
    """
    events = _events_of(what)
    if timeout is not None and math.isnan(timeout):
        raise BadInput("the timeout is not a number")
    try:
        errors = _wait_for_all(events, math.inf if timeout is None else timeout,
                               None if progress is None else _reporter(progress))
    except KeyboardInterrupt:
        _stop(events)
        raise
    if errors:
        raise min(errors, key=lambda error: isinstance(error, Cancelled))
