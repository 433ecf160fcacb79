"""Checks the PyOpenCL algorithms that the arguments name against NumPy."""

import sys

import numpy
import pyopencl
import pyopencl.algorithm
import pyopencl.array


def is_right(algorithm: str, queue: pyopencl.CommandQueue) -> bool:
    values = numpy.random.default_rng(1).integers(0, 1000, 300_007, dtype=numpy.int32)
    on_device = pyopencl.array.to_device(queue, values)
    if algorithm == "reduction":
        return bool(pyopencl.array.sum(on_device).get() == values.sum())
    if algorithm == "scan":
        return bool((pyopencl.array.cumsum(on_device).get() == values.cumsum()).all())
    if algorithm == "sort":
        sort = pyopencl.algorithm.RadixSort(queue.context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
        (ordered,), _ = sort(on_device, key_bits=10, queue=queue)
        return bool((ordered.get() == numpy.sort(values)).all())
    sys.exit(f"there is no algorithm '{algorithm}'")


def main() -> None:
    queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
    for algorithm in sys.argv[1:]:
        if not is_right(algorithm, queue):
            sys.exit(f"{algorithm} is wrong")


main()
