"""Prints a digest of what sasmodels computes on OpenCL for a few models."""

import hashlib
import os

os.environ["SAS_OPENCL"] = "0"

import numpy
from sasmodels.core import load_model
from sasmodels.direct_model import call_kernel

for name in ("sphere", "cylinder", "core_shell_cylinder"):
    model = load_model(name, dtype="single", platform="ocl")
    assert type(model).__name__ == "GpuModel", "sasmodels has fallen back to its own CPU code"
    kernel = model.make_kernel([numpy.logspace(-3, 0, 200)])
    print(name, hashlib.md5(call_kernel(kernel, {"radius_pd": 0.2, "radius_pd_n": 10})).hexdigest())
