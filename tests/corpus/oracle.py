"""What Clang's unoptimised IR says of each kernel. It shares no code with clslice-compiler, nor its preprocessing."""

import functools
import re
import shlex
import subprocess
from typing import NamedTuple

import pyopencl

from programs import Build

RANGE_QUERY = re.compile(r"_Z\d+get_(group_id|num_groups|global_size|global_offset|global_linear_id)[jv]")


class Kernel(NamedTuple):
    asks_for_range: bool
    has_loop: bool


class Refused(Exception):
    pass


@functools.cache
def device_options() -> list[str]:
    device = pyopencl.get_platforms()[0].get_devices()[0]
    extensions = ",+".join(["-all", *device.extensions.split()])
    major, minor = re.findall(r"\d", device.version)[:2]
    return ["-Xclang", f"-cl-ext={extensions}", f"-D__OPENCL_VERSION__={major}{minor}0", "-D__IMAGE_SUPPORT__"]


def ir_of(build: Build, *flags: str) -> str:
    command = ["clang", "-xcl", "-cl-std=CL1.2", "--target=spir64", "-O0", "-S", "-emit-llvm", "-w", "-o-", "-", "-I."]
    command += device_options() + shlex.split(build.options) + list(flags)
    if "_half" in build.source:  # Clang 14's quick table has vload_half only with cl_khr_fp16, unlike its header.
        command += ["-cl-no-stdinc", "-Xclang", "-finclude-default-header"]
    run = subprocess.run(command, input=build.source, cwd=build.folder, capture_output=True, text=True, timeout=600)
    if run.returncode != 0:
        raise Refused(next((line for line in run.stderr.splitlines() if "error" in line), run.stderr))
    return run.stdout


def has_cycle(body: str) -> bool:
    """Removes the blocks that lead nowhere until none is left, or only cycles and the ways into them are."""
    parts = re.split(r"^([\w.]+):", body, flags=re.MULTILINE)
    blocks = {name: set(re.findall(r"label %([\w.]+)", text)) for name, text in zip(parts[1::2], parts[2::2])}
    while True:
        count = len(blocks)
        for name in reversed(list(blocks)):
            if blocks.keys().isdisjoint(blocks[name]):
                del blocks[name]
        if len(blocks) == count:
            return count > 0


def kernels_of(build: Build) -> dict[str, Kernel]:
    functions = re.findall(r"^define ([^@]*)@([\w.$]+)(\(.*?)^}", ir_of(build), re.MULTILINE | re.DOTALL)
    bodies = {name: body for _, name, body in functions}
    names_in = functools.cache(lambda name: set(re.findall(r"@([\w.$]+)", bodies.get(name, ""))))
    has_loop = functools.cache(lambda name: has_cycle(bodies.get(name, "")))

    def facts(kernel: str) -> Kernel:
        reached = [kernel]
        for name in reached:
            reached += names_in(name).difference(reached)
        return Kernel(any(map(RANGE_QUERY.fullmatch, reached)), any(map(has_loop, reached)))

    return {name: facts(name) for head, name, _ in functions if "spir_kernel" in head}
