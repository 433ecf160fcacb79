"""Loads libclslice, and declares include/clslice/clslice.h to ctypes, which releases the GIL for each call.

No callback is declared, so the library has no way to run Python code on one of its threads.
"""

from __future__ import annotations

import ctypes
import enum
import os
from ctypes import POINTER, c_char_p, c_double, c_int32, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

# First, so that our library is given PyOpenCL's libOpenCL and C++ runtime. Under conda those are not the system's.
import pyopencl as cl

from ._errors import ArgumentError, BadInput, Cancelled, Error, TooLate


class Status(enum.IntEnum):
    SUCCESS = 0
    BAD_INPUT = -9901
    FAILURE = -9902
    NO_LAYER = -9903
    TOO_LATE = -9904
    FORKED = -9905
    TIMED_OUT = -9906
    CANCELLED = -9907


class Mode(enum.IntEnum):
    OFF = 0
    PENDING = 1
    WATCHING = 2
    INTERCEPTING = 3
    FORKED = 4


class Kind(enum.IntEnum):
    UNKNOWN = 0
    INTEGER = 1
    FLOAT = 2
    VALUE = 3
    BUFFER = 4
    IMAGE = 5
    SAMPLER = 6
    LOCAL = 7
    PIPE = 8


class RawParameter(ctypes.Structure):
    _fields_ = [("kind", c_int32), ("bytes", c_uint32), ("type", c_char_p)]


class RawProgress(ctypes.Structure):
    _fields_ = [("state", c_int32), ("is_job", c_int32), ("fraction", c_double), ("finished_groups", c_uint64),
                ("total_groups", c_uint64), ("iterations", c_uint64)]


class RawStatistics(ctypes.Structure):
    _fields_ = [("slices", c_uint64), ("device_ms", c_double), ("shortest_slice_ms", c_double),
                ("longest_slice_ms", c_double), ("group_latency_ms", c_double), ("wave_groups", c_uint64),
                ("slice_iterations", c_uint64), ("wave_exceeds_budget", c_int32), ("is_job", c_int32),
                ("whole_reason", c_char_p)]


# The result, and then the parameters.
_SIGNATURES: dict[str, list[Any]] = {
    "last_error": [c_char_p],
    "version": [c_char_p],
    "get_mode": [c_int32],
    "intercept_lazily": [c_int32],
    "set_exempt": [c_int32, c_void_p, c_int32],
    "set_option": [c_int32, c_char_p, c_char_p],
    "get_option": [c_int32, c_char_p, POINTER(c_char_p)],
    "get_budget": [c_int32, c_void_p, POINTER(c_double)],
    "get_share": [c_int32, c_void_p, POINTER(c_double)],
    "set_warning_callback": [c_int32, c_void_p, c_void_p],
    "keep_warnings": [c_int32],
    "next_warning": [c_char_p],
    "enqueue_nd_range_kernel": [c_int32, c_void_p, c_void_p, c_uint32, *[POINTER(c_size_t)] * 3, c_uint32,
                                POINTER(c_void_p), POINTER(c_void_p)],
    "get_parameter": [c_int32, c_void_p, c_uint32, POINTER(RawParameter), c_size_t],
    "set_kernel_arg": [c_int32, c_void_p, c_uint32, c_int32, c_size_t, c_void_p],
    "resumable_header": [c_char_p],
    "get_progress": [c_int32, c_void_p, POINTER(RawProgress), c_size_t],
    "get_statistics": [c_int32, c_void_p, POINTER(RawStatistics), c_size_t],
    "wait": [c_int32, c_void_p, c_double],
    "pause": [c_int32, c_void_p],
    "resume": [c_int32, c_void_p],
    "cancel": [c_int32, c_void_p],
    "cancel_queue": [c_int32, c_void_p],
    "set_time_limit": [c_int32, c_void_p, c_double],
    "reserve": [c_int32, c_void_p, c_double, c_double, POINTER(c_void_p)],
    "begin_frame": [c_int32, c_void_p],
    "end_frame": [c_int32, c_void_p],
    "release_reservation": [None, c_void_p],
}

_EXCEPTIONS: dict[int, type[Error]] = {
    Status.BAD_INPUT: BadInput,
    Status.TOO_LATE: TooLate,
    Status.CANCELLED: Cancelled,
    cl.status_code.INVALID_ARG_SIZE: ArgumentError,
    cl.status_code.INVALID_ARG_VALUE: ArgumentError,
    cl.status_code.INVALID_KERNEL_ARGS: ArgumentError,
    cl.status_code.INVALID_MEM_OBJECT: ArgumentError,
    cl.status_code.INVALID_SAMPLER: ArgumentError,
}


def own_library_path() -> Path:
    """The library that was installed with this package."""
    package = Path(__file__).resolve().parent
    return Path(os.path.normpath(package / (package / "library_path").read_text("utf-8").strip()))


def _open() -> ctypes.CDLL:
    """A process must have one copy, so another that is loaded already or named by `clslice run` comes before ours."""
    own = own_library_path()
    try:
        return ctypes.CDLL(own.name, os.RTLD_NOLOAD)
    except OSError:
        layers = [Path(name) for name in os.environ.get("OPENCL_LAYERS", "").split(":")]
        return ctypes.CDLL(str(next((it for it in layers if it.name.startswith("libclslice.so") and it.exists()), own)))


def _load() -> ctypes.CDLL:
    try:
        loaded = _open()
        for name, (result, *parameters) in _SIGNATURES.items():
            function = getattr(loaded, f"clslice_{name}")
            function.restype, function.argtypes = result, parameters
    except FileNotFoundError:
        raise ImportError(f"{Path(__file__).parent} is only the source of clslice; install it with pip") from None
    except OSError as error:
        remedy = ". Install an ICD loader, such as Debian's ocl-icd-libopencl1" if "libOpenCL" in str(error) else ""
        raise ImportError(f"clslice cannot load its library: {error}{remedy}") from None
    except AttributeError as error:
        raise ImportError(f"this process has a libclslice that is older than the Python package: {error}") from None
    return loaded


library = _load()


def error_of(status: int) -> Error:
    """Call it before this thread's next call of the library, which may replace the message."""
    if status == Status.NO_LAYER:
        return Error("clslice is not enabled; call clslice.enable() before the program's first OpenCL call", status)
    if status == Status.FORKED:
        return Error("this process was forked after its parent had used OpenCL, which drivers do not support. "
                     "Fork before the first OpenCL call, or use multiprocessing's 'spawn' method", status)
    return _EXCEPTIONS.get(status, Error)(library.clslice_last_error().decode(errors="replace"), status)


def check(status: int) -> None:
    if status != Status.SUCCESS:
        raise error_of(status)


def handle(value: Any, expected: type) -> int:
    """The OpenCL handle inside one of PyOpenCL's objects. A handle of another type would crash the driver."""
    if not isinstance(value, expected):
        raise TypeError(f"expected a pyopencl.{expected.__name__}, not {type(value).__name__}")
    return int(getattr(value, "int_ptr"))
