"""Finds what each of Debian's programs hands to the driver's compiler, by running it under recorder.cpp."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable, Iterator, NamedTuple


class Build(NamedTuple):
    title: str
    source: str
    options: str
    folder: str


def recorded(title: str, *command: str | Path) -> list[Build]:
    with tempfile.NamedTemporaryFile("r") as log:
        settings = {"OPENCL_LAYERS": os.environ["RECORDER"], "RECORDED_BUILDS": log.name, "PYOPENCL_NO_CACHE": "1"}
        subprocess.run(command, env=os.environ | settings, stdin=subprocess.DEVNULL, capture_output=True, timeout=600)
        return list(dict.fromkeys(Build(title, **json.loads(line)) for line in log))


def first_build(*command: str) -> Build:
    builds = recorded("", *command)
    if not builds:
        sys.exit(f"{command[0]} built nothing")
    return builds[0]


def darktable(step: int) -> Iterator[Build]:
    """It stops at the first failure, and gives the same options to each file of its list."""
    command = ["darktable-cltest", "--conf", "opencl_disable_drivers_blacklist=true"]
    recorded("", *command)  # It does not use PoCL in the run that first sees it.
    first = first_build(*command)
    folder = Path("/usr/share/darktable/kernels")
    for name in re.findall(r"^\w+\.cl", (folder / "programs.conf").read_text(), re.MULTILINE)[::step]:
        yield first._replace(title=name, source=(folder / name).read_text())


# What some of hashcat's modules add to its options, and their kernels cannot do without.
HASHCAT_MODULE_OPTIONS = {
    "FIXED_LOCAL_SIZE_COMP": "-D FIXED_LOCAL_SIZE_COMP=8",
    "FIXED_LOCAL_SIZE": "-D FIXED_LOCAL_SIZE=8",
    "DESCRYPT_SALT": "-D DESCRYPT_SALT=1",
    "SCRYPT_N": "-D SCRYPT_N=1024 -D SCRYPT_R=1 -D SCRYPT_P=1 -D SCRYPT_TMTO=1 -D SCRYPT_TMP_ELEM=8",
}


def hashcat(step: int) -> Iterator[Build]:
    """Its options are recorded for MD5, and then given the numbers of each file's hash and attack."""
    first = first_build("hashcat", "--force", "--potfile-disable", "-m", "0", "-a", "3", "0" * 32, "?d")
    for file in sorted(Path("/usr/share/hashcat/OpenCL").glob("[ams]*.cl"))[::step]:
        source, options = file.read_text(errors="replace"), first.options
        if mode := re.match(r"m0*(\d+)(?:_a(\d))?", file.name):
            attack = mode[2] or 0
            numbers = {"KERN_TYPE": mode[1], "ATTACK_KERN": attack, "ATTACK_MODE": attack}
            for name, number in (numbers | {"ATTACK_EXEC": 11 if mode[2] else 10}).items():
                options = re.sub(rf"{name}=\d+", f"{name}={number}", options)
        for name, more in HASHCAT_MODULE_OPTIONS.items():
            if re.search(rf"\b{name}\b", source):
                options += f" {more}"
        yield Build(file.name, source, options, first.folder)


def library(name: str, step: int) -> Iterator[Build]:
    builds = recorded("", sys.executable, Path(__file__).with_name("builders.py"), name)
    for index in range(0, len(builds), step):
        yield builds[index]._replace(title=f"program {index}")


def piglit(step: int) -> Iterator[Build]:
    folder = next(Path("/usr/lib").glob("*/piglit"))
    for tests in (folder / "tests/cl/program", folder / "generated_tests/cl"):
        for test in sorted([*tests.rglob("*.cl"), *tests.rglob("*.program_test")])[::step]:
            yield from recorded(str(test.relative_to(tests)), folder / "bin/cl-program-tester", test)


# Each gives every Nth of its builds.
PROGRAMS: dict[str, Callable[[int], Iterator[Build]]] = {
    "darktable": darktable,
    "hashcat": hashcat,
    "clblast": lambda step: library("clblast", step),
    "sasmodels": lambda step: library("sasmodels", step),
    "piglit": piglit,
}
