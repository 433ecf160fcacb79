"""Putting clslice's layer between PyOpenCL and the driver.

The loader reads its list of layers once, in the process's first OpenCL call. enable() leaves that call to the program,
because drivers do not survive a fork, and a program may enable clslice and then start its workers.
"""

from __future__ import annotations

import ctypes
import mmap
import os
import shlex
from typing import Callable

import pyopencl as cl

from . import _options, _warnings
from ._errors import Error, TooLate
from ._library import Mode, Status, check, library, own_library_path


def _loader_path() -> str:
    """PyOpenCL's libOpenCL. PyPI's build brings its own, so it may not be the one that our library is linked to."""
    function = ctypes.CDLL(cl._cl.__file__, os.RTLD_NOLOAD).clGetPlatformIDs
    place = (ctypes.c_char_p * 4)()  # A Dl_info, whose first member is the file's name.
    ctypes.CDLL(None).dladdr(function, place)
    return os.fsdecode(place[0] or b"")


def _check_loader() -> None:
    loader = _loader_path()
    with open(loader, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content:
        if content.find(b"clInitLayer") >= 0:
            return
    stand_in = shlex.quote(str(own_library_path().parent / "clslice"))
    raise Error(f"PyOpenCL uses {loader}, which does not load layers. Start the program with `clslice run`, or with "
                f"LD_LIBRARY_PATH={stand_in}", Status.NO_LAYER)


def _intercept() -> None:
    if library.clslice_get_mode() in (Mode.OFF, Mode.PENDING):
        _check_loader()
    status = library.clslice_intercept_lazily()
    if status == Status.TOO_LATE:
        raise TooLate("clslice.enable() was called too late, and nothing is sliced: the program has used OpenCL "
                      "already. Call it before pyopencl.get_platforms() or create_some_context(), and before importing "
                      "a module that calls them. In a notebook, restart the kernel", status)
    check(status)


def enable(*, on_warning: Callable[[str], object] | None = None, **options: _options.OptionValue) -> None:
    """Slices all of this process's long launches and transfers, those of PyOpenCL's arrays and algorithms included.

    Call it before the first OpenCL call and before starting threads, or it raises TooLate. It may be called again, and
    under `clslice run`. `options` are as for set_options(), and `on_warning` as for on_warning().
    """
    with _options.apply(options) as undo:
        _intercept()
        if on_warning is not None:
            _warnings.on_warning(on_warning)
        undo.pop_all()


def is_enabled() -> bool:
    """Whether this process's commands are sliced, or will be from its first OpenCL call."""
    return library.clslice_get_mode() in (Mode.PENDING, Mode.INTERCEPTING)
