"""Options by name. Those of docs/reference/options.md are checked by the library, so there is no list of them here."""

from __future__ import annotations

import contextlib
import ctypes
import numbers
import os
from datetime import timedelta
from typing import Iterable, Iterator, Mapping, Union

import pyopencl as cl

from ._errors import BadInput
from ._library import check, handle, library

OptionValue = Union[str, bool, int, float, timedelta, "os.PathLike[str]", Iterable[str], None]


def _text(name: str, value: OptionValue) -> str:
    if value is None:
        return ""
    if isinstance(value, (str, os.PathLike)):
        return os.fspath(value)
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, timedelta):
        return f"{value // timedelta(microseconds=1)}us"
    if isinstance(value, numbers.Real):
        if name == "budget":  # Python's own times are seconds, and clslice's are milliseconds.
            raise BadInput(f"budget={value} has no unit; write it as in '4ms', or as a timedelta")
        return str(value)
    words = list(value) if isinstance(value, Iterable) else None
    if words is None or not all(isinstance(word, str) for word in words):
        raise TypeError(f"the option {name} cannot be {value!r}; give it as text")
    return ",".join(words)


def _encode(text: str) -> bytes:
    if "\0" in text:
        raise BadInput(f"{text!r} holds a null character")
    return os.fsencode(text)


def _set(name: str, text: str | None) -> None:
    check(library.clslice_set_option(_encode(name), _encode(text or "")))


def apply(values: Mapping[str, OptionValue]) -> contextlib.ExitStack:
    """Sets all of them or none. Closing the result restores what they were."""
    with contextlib.ExitStack() as undo:
        for name, value in values.items():
            before = get_option(name)
            _set(name, _text(name, value))
            undo.callback(_set, name, before)
        restore = undo.pop_all()
    return restore


def set_options(**values: OptionValue) -> None:
    """Sets options by name, as in set_options(budget="2ms", share=0.8). None unsets one.

    If one is refused, none is set. budget, share, policy and cascade may change at any time. The others raise
    TooLate once OpenCL is in use.
    """
    apply(values)


def get_option(name: str) -> str | None:
    """The text that this program has given the option, or None if it comes from its variable or a profile."""
    text = ctypes.c_char_p()
    check(library.clslice_get_option(_encode(name), text))
    return os.fsdecode(text.value) if text.value else None


@contextlib.contextmanager
def options(**values: OptionValue) -> Iterator[None]:
    """Sets options for the length of a `with` block, as in `with clslice.options(budget="1ms", share="50%"):`.

    A budget or share applies to all of the process's slices in that time, so wait for the work inside the block.
    """
    with apply(values):
        yield


def budget_ms(device: cl.Device) -> float:
    """The budget in force on the device, wherever it comes from."""
    value = ctypes.c_double()
    check(library.clslice_get_budget(handle(device, cl.Device), value))
    return value.value


def share(device: cl.Device) -> float:
    """The share in force on the device, from 0.001 to 1."""
    value = ctypes.c_double()
    check(library.clslice_get_share(handle(device, cl.Device), value))
    return value.value
