"""Launches whose arguments are checked. OpenCL is given only bytes, so a number's kind is known only on this side."""

from __future__ import annotations

import ctypes
import operator
import struct
from typing import Any, Iterable, Sequence

import numpy as np
import pyopencl as cl
import pyopencl.array

from ._errors import ArgumentError, BadInput
from ._library import Kind, RawParameter, check, handle, library

# The formats of the struct module.
_INTEGERS = {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "long": "q", "ulong": "Q"}
_FLOATS = {"half": "e", "float": "f", "double": "d"}

_KINDS_OF_DTYPES = {"b": Kind.INTEGER, "i": Kind.INTEGER, "u": Kind.INTEGER, "f": Kind.FLOAT, "c": Kind.FLOAT}


def _kind_of(dtype: np.dtype[Any]) -> Kind:
    """PyOpenCL's vectors are structured types whose fields are all alike."""
    kinds = {dtype[name].kind for name in dtype.names} if dtype.names else {dtype.kind}
    return _KINDS_OF_DTYPES.get(kinds.pop(), Kind.UNKNOWN) if len(kinds) == 1 else Kind.UNKNOWN


def _pack(number: float, parameter: RawParameter) -> bytes:
    """A Python number has no size of its own, and takes that of the parameter."""
    is_integer = isinstance(number, int)
    declared = parameter.type.decode(errors="replace")
    code = (_INTEGERS if is_integer else _FLOATS).get(declared.replace("unsigned ", "u").replace("signed ", ""))
    if code is not None:
        try:
            return struct.pack(f"={code}", number)
        except (struct.error, OverflowError):
            raise ArgumentError(f"is {number!r}, which does not fit the {declared} that the kernel declares") from None
    if parameter.kind in (Kind.UNKNOWN, Kind.VALUE):
        example = f"numpy.{'int32' if is_integer else 'float32'}({number!r})"
        raise ArgumentError(f"needs a type, as in {example}, since the parameter's is not known to be a number")
    remedy = f"; write {number:d}.0" if declared in _FLOATS else ""
    raise ArgumentError(f"is the {type(number).__name__} {number!r}, but the kernel declares {declared}{remedy}")


def _set_argument(kernel: cl.Kernel, index: int, value: Any) -> int:
    """Returns the library's status. What it raises is a sentence that lacks its subject."""
    def set_bytes(kind: Kind, data: bytes) -> int:
        return int(library.clslice_set_kernel_arg(kernel.int_ptr, index, kind, len(data), data))

    def declared() -> RawParameter:
        parameter = RawParameter()
        check(library.clslice_get_parameter(kernel.int_ptr, index, parameter, ctypes.sizeof(parameter)))
        return parameter

    if isinstance(value, (np.generic, np.ndarray)):
        return set_bytes(_kind_of(value.dtype), value.tobytes())
    if isinstance(value, (int, float)):
        return set_bytes(Kind.INTEGER if isinstance(value, int) else Kind.FLOAT, _pack(value, declared()))
    if value is None:
        if declared().kind not in (Kind.BUFFER, Kind.UNKNOWN):
            raise ArgumentError("is None, which stands only for a buffer")
        return set_bytes(Kind.UNKNOWN, bytes(ctypes.c_void_p()))
    if isinstance(value, (cl.MemoryObjectHolder, cl.Sampler)):
        return set_bytes(Kind.UNKNOWN, bytes(ctypes.c_void_p(value.int_ptr)))
    if isinstance(value, pyopencl.array.Array):
        raise ArgumentError("is an Array; pass its buffer, as in array.data")
    try:
        kernel.set_arg(index, value)
    except (cl.LogicError, TypeError) as error:
        raise ArgumentError(f"cannot be this {type(value).__name__}: {error}") from None
    return 0


def set_args(kernel: cl.Kernel, *arguments: object) -> None:
    """As kernel.set_args, but raises ArgumentError for an argument of the wrong kind, where the types are known.

    There a Python int or float needs no NumPy type. An integer is never taken for a float, nor a float for an integer.
    """
    handle(kernel, cl.Kernel)
    if len(arguments) != kernel.num_args:
        raise ArgumentError(f"kernel '{kernel.function_name}' takes {kernel.num_args} arguments, not {len(arguments)}")
    for index, value in enumerate(arguments):
        try:
            status = _set_argument(kernel, index, value)
        except ArgumentError as error:
            raise ArgumentError(f"kernel '{kernel.function_name}': argument {index} {error}") from None
        check(status)


def _sizes(name: str, sizes: Sequence[int] | None, dimensions: int) -> ctypes.Array[ctypes.c_size_t] | None:
    if sizes is None:
        return None
    values = [operator.index(size) for size in sizes]
    array = (ctypes.c_size_t * len(values))(*values)
    if len(values) != dimensions:
        raise BadInput(f"{name} has {len(values)} dimensions, and global_size has {dimensions}")
    if list(array) != values:
        raise BadInput(f"{name} is {tuple(values)}, which is negative or too large")
    return array


def launch(kernel: cl.Kernel, queue: cl.CommandQueue, global_size: Sequence[int], local_size: Sequence[int] | None,
           *arguments: object, global_offset: Sequence[int] | None = None,
           wait_for: Iterable[cl.Event] | None = None) -> cl.Event:
    """As kernel(queue, ...), with the arguments checked as by set_args(). However short it is, the launch is a job."""
    dimensions = len(global_size)
    ranges = [_sizes(name, sizes, dimensions) for name, sizes in
              (("global_offset", global_offset), ("global_size", global_size), ("local_size", local_size))]
    events = [] if wait_for is None else list(wait_for)
    wait_list = (ctypes.c_void_p * len(events))(*(handle(it, cl.Event) for it in events)) if events else None
    set_args(kernel, *arguments)
    event = ctypes.c_void_p()
    check(library.clslice_enqueue_nd_range_kernel(handle(queue, cl.CommandQueue), kernel.int_ptr, dimensions, *ranges,
                                                  len(events), wait_list, event))
    return cl.Event.from_int_ptr(event.value or 0, retain=False)
