"""Prints a digest of what sasmodels computes on OpenCL for a few models.

With --long it computes one model in such detail that a work-group takes far longer than a budget.
"""

import hashlib
import os
import sys

os.environ["SAS_OPENCL"] = "0"

import numpy
from sasmodels.core import load_model
from sasmodels.direct_model import call_kernel


def print_digest(name: str, points: int, parameters: dict[str, float]) -> None:
    model = load_model(name, dtype="single", platform="ocl")
    assert type(model).__name__ == "GpuModel", "sasmodels has fallen back to its own CPU code"
    kernel = model.make_kernel([numpy.logspace(-3, 0, points)])
    print(name, hashlib.md5(call_kernel(kernel, parameters)).hexdigest())


if sys.argv[1:] == ["--long"]:
    spread_of_sizes = {"radius_pd": 0.2, "radius_pd_n": 20, "length_pd": 0.2, "length_pd_n": 20}
    print_digest("core_shell_cylinder", 2000, spread_of_sizes)
else:
    for model_name in ("sphere", "cylinder", "core_shell_cylinder"):
        print_digest(model_name, 200, {"radius_pd": 0.2, "radius_pd_n": 10})
