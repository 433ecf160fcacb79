"""The build backend (PEP 517) that pip calls to make a wheel: the Python package, with the library inside it.

CMake does the building, with any options in CMAKE_ARGS. Nothing is downloaded, so it also works with no network.
"""

from __future__ import annotations

import base64
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

_SOURCE = Path(__file__).resolve().parent.parent
_VERSION = re.findall(r"project\(clslice VERSION (\S+)", (_SOURCE / "CMakeLists.txt").read_text("utf-8"))[0]
_NAME = f"clslice-{_VERSION}"

_METADATA = f"""\
Metadata-Version: 2.1
Name: clslice
Version: {_VERSION}
Summary: Runs PyOpenCL's long launches as short slices, with progress, pause and cancel
License: MIT
Classifier: Operating System :: POSIX :: Linux
Classifier: Typing :: Typed
Requires-Python: >=3.8
Requires-Dist: pyopencl
"""

_CMAKE_OPTIONS = (
    "-DCLSLICE_COMMAND=OFF",
    "-DCLSLICE_BENCHMARKS=OFF",
    "-DCLSLICE_STATIC_RUNTIME=ON",  # Conda's Python brings a C++ runtime of its own, which may be older.
    "-DCLSLICE_PYTHON_DIR=.",
    "-DCMAKE_INSTALL_LIBDIR=clslice/lib",
    "-DCMAKE_INSTALL_LIBEXECDIR=clslice/libexec",
    "-DCMAKE_UNITY_BUILD=ON",
    "-DCMAKE_UNITY_BUILD_BATCH_SIZE=12",  # As one unit, the library would take more memory than a board has.
)

# Of the installed files. A wheel cannot hold links, so each library appears once, under the name that it is loaded by.
_WHEEL_FILES = ("*.py", "py.typed", "library_path", "lib/libclslice.so.?", "lib/clslice/libOpenCL.so.1", "libexec/*/*")

_SOURCE_FILES = ("CMakeLists.txt", "LICENSE", "README.md", "pyproject.toml", "cl", "cmake", "docs", "include",
                 "packaging", "platforms", "python", "src")


def _tag() -> str:
    platform = sysconfig.get_platform().replace("-", "_")
    if sys.maxsize < 2**32:  # Many boards run 32-bit programs on a 64-bit kernel, and that name is the kernel's.
        platform = platform.replace("aarch64", "armv7l").replace("x86_64", "i686")
    return f"py3-none-{platform}"


def _cmake(*arguments: str | Path) -> None:
    if shutil.which("cmake") is None or subprocess.run(["cmake", *arguments], check=False).returncode != 0:
        sys.exit("clslice could not be built. It needs CMake, a C++17 compiler, OpenCL's headers, fmt, toml++ and "
                 "nlohmann/json. On Debian or Ubuntu:\n    sudo apt install g++ make cmake ocl-icd-opencl-dev "
                 "libfmt-dev libtomlplusplus-dev nlohmann-json3-dev")


def _jobs() -> int:
    """A compiler takes up to a gigabyte, which on a board runs out before the cores do."""
    gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 30
    return max(1, min(gigabytes, len(os.sched_getaffinity(0))))


def _record(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(content)}\n"


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: object = None) -> str:
    folder = Path(metadata_directory, f"{_NAME}.dist-info")
    folder.mkdir()
    (folder / "METADATA").write_text(_METADATA)
    (folder / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: clslice\nRoot-Is-Purelib: false\nTag: {_tag()}\n")
    shutil.copy(_SOURCE / "LICENSE", folder)
    return folder.name


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    wheel = Path(wheel_directory, f"{_NAME}-{_tag()}.whl")
    with tempfile.TemporaryDirectory() as work:
        build, staged = Path(work, "build"), Path(work, "staged")
        _cmake("-S", _SOURCE, "-B", build, *_CMAKE_OPTIONS, *shlex.split(os.environ.get("CMAKE_ARGS", "")))
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(_jobs())
        _cmake("--build", build, "--target", "clslice_installed", "--parallel", jobs)
        _cmake("--install", build, "--prefix", staged, "--strip")

        information = staged / prepare_metadata_for_build_wheel(str(staged))
        files = [file for pattern in _WHEEL_FILES for file in sorted((staged / "clslice").glob(pattern))]
        records = ""
        with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for file in [*files, *sorted(information.iterdir())]:
                name = str(file.relative_to(staged))
                archive.write(file, name)
                records += _record(name, file.read_bytes())
            archive.writestr(f"{information.name}/RECORD", f"{records}{information.name}/RECORD,,\n")
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    sdist = Path(sdist_directory, f"{_NAME}.tar.gz")
    with tarfile.open(sdist, "w:gz") as archive, tempfile.TemporaryDirectory() as work:
        for name in _SOURCE_FILES:
            archive.add(_SOURCE / name, f"{_NAME}/{name}", filter=lambda it: None if "__pycache__" in it.name else it)
        archive.add(Path(work, prepare_metadata_for_build_wheel(work), "METADATA"), f"{_NAME}/PKG-INFO")
    return sdist.name
