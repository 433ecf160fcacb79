#!/usr/bin/env python3
"""Usage: planted_faults.py BUILD_FOLDER

Plants one fault at a time in a copy of the rewriter, and checks that the random kernels find it on Oclgrind.
"""
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

MOST_KERNELS = 200

# The order of operands has no fault here. C leaves it open, so no exactly defined kernel can depend on it.
# What goes wrong, the file in src/compiler/suspend, the right text and the wrong text.
FAULTS = [
    ("A variable is not saved for a loop's next iteration", "rewriter_loops.cpp", "extend_over_loop(begin);", ""),
    ("A counted loop runs once too often", "rewriter_loops.cpp", '"" : " - 1"', '"" : ""'),
    ("A subscript does not follow its counter", "rewriter_loops.cpp", '", ++clslice_index"', '""'),
    ("A work-item resumes in the wrong branch", "rewriter_statements.cpp", "clslice_at <= {}", "clslice_at < {}"),
    ("`continue` leaves the loop", "rewriter_statements.cpp", "continue_labels.back()", "break_labels.back()"),
    ("`&&` and `||` give the wrong result when they stop early", "rewriter_expressions.cpp",
     "result.name, left)", "result.name, !left)"),
    ("The left side of a comma is lost", "rewriter_expressions.cpp", "write_expression(binary->getLHS());", ""),
    ("A variable that is used through a pointer is not saved", "rewriter_variables.cpp",
     "jumps_back || variable.is_addressed;", "jumps_back;"),
    ("The last element of an array is not saved", "state.cpp", "{1} < {2}u;", "{1} + 1 < {2}u;"),
    ("A pointer is restored against the wrong base", "state.cpp",
     "type, bytes, bases[index], offset);", "type, bytes, bases[0], offset);"),
    ("Work-items that stop at different places keep their barriers", "uniformity.cpp",
     "return !VariationSearch(plan).finds_varying_stop(kernel);", "return true;"),
    ("A vector lane that is used is not saved", "used_lanes.cpp", "used.set(lane);", "used.set(lane & 1U);"),
]


def goes_wrong(seed, build, compiler, work):
    environment = dict(
        os.environ,
        CLSLICE_COMPILER=str(compiler),
        XDG_CACHE_HOME=tempfile.mkdtemp(dir=work),
        CLSLICE_ARBITER="off",
        CLSLICE_RUNTIME_DIR=str(work / "runtime"),
        OCL_ICD_VENDORS=str(build / "tests/vendors/oclgrind/oclgrind.icd"),
        OCLGRIND_DATA_RACES="1",
        OCLGRIND_NUM_THREADS="1",
    )
    command = [build / "bin/clslice-suspension", f"seed={seed}", "count=1"]
    output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout
    # A twin that merely fails to build is not a finding.
    return b"0 mismatches, 0 failures" not in output or b"\tEntity:" in output or b"\tKernel:" in output


def kernels_to_find(build, faulty_compiler, work):
    """The number of kernels that ran until one went wrong, or None."""
    for seed in range(1, MOST_KERNELS + 1):
        if goes_wrong(seed, build, faulty_compiler, work):
            if goes_wrong(seed, build, build / "libexec/clslice/clslice-compiler", work):
                sys.exit(f"Seed {seed} goes wrong even without a planted fault")
            return seed
    return None


def main():
    build = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        root = Path(__file__).resolve().parents[2]
        shutil.copytree(root, work / "source", ignore=shutil.ignore_patterns(".*", "build", "build-*"))
        subprocess.run(["cmake", "-S", work / "source", "-B", work / "build", "-G", "Ninja", "--log-level=WARNING",
                        "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=-w", "-DCMAKE_UNITY_BUILD=ON",
                        "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0"], check=True)
        missed = 0
        for title, name, right, wrong in FAULTS:
            path = work / "source/src/compiler/suspend" / name
            text = path.read_text()
            if text.count(right) != 1:
                sys.exit(f"{name} must contain this text exactly once: {right}")
            path.write_text(text.replace(right, wrong))
            subprocess.run(["ninja", "--quiet", "-C", work / "build", "clslice-compiler"], check=True)
            kernels = kernels_to_find(build, work / "build/libexec/clslice/clslice-compiler", work)
            print(f"{title}: " + (f"found by kernel {kernels}" if kernels else "NOT FOUND"), flush=True)
            missed += kernels is None
            path.write_text(text)
    return missed != 0


if __name__ == "__main__":
    sys.exit(main())
