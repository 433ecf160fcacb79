"""Watching and controlling jobs by their events.

A job is a launch or a transfer that clslice runs in slices. A command that is short, or in an exempt queue, goes
straight to the driver. Its state is then the driver's, its counts are zero, and pausing or cancelling it does nothing.
"""

from __future__ import annotations

import atexit
import ctypes
import dataclasses
import enum

import pyopencl as cl

from ._library import RawProgress, RawStatistics, check, handle, library
from ._warnings import poll_warnings


class State(enum.Enum):
    QUEUED = 0
    RUNNING = 1
    PAUSED = 2
    COMPLETED = 3
    CANCELLED = 4
    FAILED = 5


@dataclasses.dataclass(frozen=True)
class Progress:
    state: State
    is_job: bool
    fraction: float  #: From 0 to 1, with what suspended work-groups have done.
    finished_groups: int  #: Work-groups, or the blocks of a transfer.
    total_groups: int
    iterations: int  #: Of a suspended launch: how many the first unfinished work-group has run.


@dataclasses.dataclass(frozen=True)
class Statistics:
    is_job: bool
    slices: int
    device_ms: float  #: The sum of the slices' times.
    shortest_slice_ms: float
    longest_slice_ms: float
    group_latency_ms: float  #: From a work-group's start to its end. No slice can be shorter.
    wave_groups: int  #: How many work-groups the device was found to run at once.
    wave_exceeds_budget: bool
    slice_iterations: int  #: The most iterations of a loop in one slice, and 0 unless the launch was suspended.
    whole_reason: str | None  #: Why it was not sliced.


_paused: set[cl.Event] = set()


def _raw_progress(event: cl.Event) -> RawProgress:
    raw = RawProgress()
    check(library.clslice_get_progress(handle(event, cl.Event), raw, ctypes.sizeof(raw)))
    return raw


def state(event: cl.Event) -> State:
    """Unlike the event's own status, this tells a cancelled job from one that has completed."""
    return State(_raw_progress(event).state)


def progress(event: cl.Event) -> Progress:
    """How far the command has come. It does not block."""
    raw = _raw_progress(event)
    poll_warnings()
    return Progress(State(raw.state), bool(raw.is_job), raw.fraction, raw.finished_groups, raw.total_groups,
                    raw.iterations)


def statistics(event: cl.Event) -> Statistics:
    """How the command has run so far. It does not block."""
    raw = RawStatistics()
    check(library.clslice_get_statistics(handle(event, cl.Event), raw, ctypes.sizeof(raw)))
    return Statistics(bool(raw.is_job), raw.slices, raw.device_ms, raw.shortest_slice_ms, raw.longest_slice_ms,
                      raw.group_latency_ms, raw.wave_groups, bool(raw.wave_exceeds_budget), raw.slice_iterations,
                      raw.whole_reason.decode(errors="replace") or None)


def pause(event: cl.Event) -> None:
    """Gives the job no more slices until resume(). It holds up the commands behind it, and is cancelled at exit."""
    check(library.clslice_pause(handle(event, cl.Event)))
    _paused.difference_update([it for it in list(_paused) if state(it).value >= State.COMPLETED.value])
    # A reference of our own, since the event of a transfer also keeps its host array alive.
    _paused.add(cl.Event.from_int_ptr(event.int_ptr))


def resume(event: cl.Event) -> None:
    """Lets a paused job go on."""
    check(library.clslice_resume(handle(event, cl.Event)))
    _paused.discard(event)


def cancel(event: cl.Event) -> None:
    """Ends the job at the next slice boundary. With the option `cascade`, the jobs that depend on it end too."""
    check(library.clslice_cancel(handle(event, cl.Event)))


def cancel_queue(queue: cl.CommandQueue) -> None:
    """Cancels every job that is in the queue now, and returns at once. What is enqueued afterwards runs as usual."""
    check(library.clslice_cancel_queue(handle(queue, cl.CommandQueue)))


def set_time_limit(event: cl.Event, *, limit_ms: float) -> None:
    """The job fails once its slices have taken this long on the device."""
    check(library.clslice_set_time_limit(handle(event, cl.Event), float(limit_ms)))


def exempt(queue: cl.CommandQueue, is_exempt: bool = True) -> None:
    """Leaves what PyOpenCL puts in the queue to the driver, neither sliced nor paced. launch() ignores this."""
    check(library.clslice_set_exempt(handle(queue, cl.CommandQueue), bool(is_exempt)))


@atexit.register
def _cancel_paused() -> None:
    """PyOpenCL waits for a transfer when its event is destroyed, and behind a paused job it would wait for ever."""
    for event in list(_paused):
        library.clslice_cancel(event.int_ptr)  # It fails only in a forked child, which has nothing to cancel.
