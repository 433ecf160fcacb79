"""Usage: builders.py clblast|sasmodels

Makes a library build each of its programs. It is run under recorder.cpp, where every build fails.
"""

import contextlib
import ctypes
import re
import sys
from pathlib import Path
from typing import Any

import pyopencl


class Pair(ctypes.Structure):
    """A complex number, which takes one or two of the registers for floating point and none of the others."""

    _fields_ = [("real", ctypes.c_double), ("imaginary", ctypes.c_double)]


def clblast() -> None:
    """Each routine builds its program before it looks at its arguments, so only the queue has to be real."""
    queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
    numbers = (ctypes.c_size_t * 8)()

    def argument(parameter: str) -> Any:
        if "cl_command_queue" in parameter:
            return ctypes.byref(ctypes.c_void_p(queue.int_ptr))
        if "*" in parameter:
            return numbers
        if "cl_double2" in parameter:
            return Pair()
        if re.search(r"float|double", parameter):
            return ctypes.c_double()
        return ctypes.c_size_t(0 if "cl_mem" in parameter else 151 if "KernelMode" in parameter else 1)

    library = ctypes.CDLL("libclblast.so.1")
    header = Path("/usr/include/clblast_c.h").read_text()
    for name, parameters in re.findall(r"PUBLIC_API (CLBlast\w+)\(([^)]*cl_event[^)]*)\)", header):
        getattr(library, name)(*map(argument, parameters.split(",")))


def sasmodels() -> None:
    from sasmodels import core, generate, kernelcl

    context = pyopencl.create_some_context(interactive=False)
    for name in core.list_models("c"):
        source = generate.make_source(core.load_model_info(name))["opencl"]
        for precision in (generate.F32, generate.F64):
            with contextlib.suppress(pyopencl.Error):
                kernelcl.compile_model(context, source, precision)


if __name__ == "__main__":
    {"clblast": clblast, "sasmodels": sasmodels}[sys.argv[1]]()
