"""Warnings for a Python function. The library keeps them, and the program's own threads fetch them."""

from __future__ import annotations

import atexit
from typing import Callable

from ._library import check, library

_handler: Callable[[str], object] | None = None


def on_warning(handler: Callable[[str], object] | None) -> None:
    """Sends clslice's warnings to `handler`, such as warnings.warn, or with None to stderr, where they go at first.

    It is called only by the program's own threads: inside wait(), progress() and poll_warnings(), and at exit.
    """
    global _handler
    if handler is not None and not callable(handler):
        raise TypeError(f"expected a function or None, not {type(handler).__name__}")
    poll_warnings()
    check(library.clslice_set_warning_callback(None, None) if handler is None else library.clslice_keep_warnings())
    _handler = handler


@atexit.register
def poll_warnings() -> None:
    """Passes the warnings that have gathered to the handler of on_warning(), on this thread."""
    while (handler := _handler) is not None and (text := library.clslice_next_warning()) is not None:
        handler(text.decode(errors="replace"))
