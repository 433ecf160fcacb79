"""Usage: corpus.py CLSLICE PROGRAM[/N]...

Reads each build of the programs, or every Nth, with `clslice explain`, and counts the verdicts. It fails where the
oracle contradicts one, a twin does not compile, or a program that the driver builds is not read.
"""

import json
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Iterator

import oracle
from programs import PROGRAMS, Build

LEAST_OF_DARKTABLE_WITHOUT_TWIN = 250
COLUMNS = ["builds", "invalid", "unread", "kernels", "offsets", "rewritten", "prelude", "whole", "needless", "uneven",
           "on data", "long loops", "suspends", "faults"]


def judged(build: Build, kernels: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """Yields a column to count in, and a remark to print, which may be empty."""
    truths = oracle.kernels_of(build)
    if differing := truths.keys() ^ {kernel["name"] for kernel in kernels}:
        yield "faults", f"only one of clslice and the oracle has {', '.join(sorted(differing))}"
        return
    for kernel in kernels:
        name, route, facts = kernel["name"], kernel["route"], kernel["facts"]
        yield "kernels", ""
        yield route, "" if route in ("offsets", "rewritten") else f"{name}: {kernel['reason']}"
        if route == "offsets" and truths[name].asks_for_range:
            yield "faults", f"{name} is said to need no twin, and asks for its range"
        if facts["range_queries"] and not truths[name].asks_for_range:
            yield "needless", f"{name}: {kernel['reason']}"
        if not facts["loops"] and truths[name].has_loop:
            yield "faults", f"{name} is said to have no loop, and has one"
        if facts["uneven_work"]:
            yield "uneven", ""
        if facts["data_dependent_work"]:
            yield "on data", ""
        if kernel["suspends"]:
            oracle.ir_of(build._replace(**kernel["suspending_twin"]), "-fsyntax-only")
            yield "suspends", ""
        if kernel["suspends"] or facts["has_suspension_obstacle"]:
            yield "long loops", "" if kernel["suspends"] else f"{name}: {kernel['suspension_obstacle']}"

    # The twins of one program differ little, and each takes as long to compile as the program did.
    if twinned := [kernel for kernel in kernels if kernel["twin"]]:
        kernel = twinned[len(build.source) % len(twinned)]
        if kernel["name"] not in oracle.kernels_of(build._replace(**kernel["twin"])):
            yield "faults", f"the twin of {kernel['name']} lacks it"


def examined(clslice: str, build: Build) -> list[tuple[str, str]]:
    command = [clslice, "explain", "--json", "--source", "--suspended", "--cache", "off", "-", "--", build.options]
    run = subprocess.run(command, input=build.source, cwd=build.folder, capture_output=True, text=True, timeout=600)
    try:
        if run.returncode != 0:
            oracle.ir_of(build)
            return [("faults", f"clslice explain failed: {run.stderr[:300]}")]
    except oracle.Refused as error:
        return [("invalid", str(error))]
    report = json.loads(run.stdout)
    if report["unread_because"]:
        return [("unread", report["unread_because"])]
    try:
        return list(judged(build, report["kernels"]))
    except oracle.Refused as error:
        return [("faults", f"Clang refuses it or its twin: {error}")]


def counted(clslice: str, request: str) -> Counter[str]:
    program, _, step = request.partition("/")
    builds = list(PROGRAMS[program](int(step or 1)))
    counts = Counter(builds=len(builds))
    with ThreadPoolExecutor(int(os.environ.get("JOBS") or len(os.sched_getaffinity(0)))) as pool:
        for build, findings in zip(builds, pool.map(lambda build: examined(clslice, build), builds)):
            for column, remark in findings:
                counts[column] += 1
                if remark:
                    print(f"{program}, {build.title}: {column}: {remark}", flush=True)
    return counts


def main(clslice: str, *requests: str) -> None:
    for request in requests:
        program, _, step = request.partition("/")
        if program not in PROGRAMS or not (step or "1").isdecimal() or int(step or 1) == 0:
            sys.exit(f"'{request}' is none of {', '.join(PROGRAMS)}, with or without /N")
    table = {request: counted(clslice, request) for request in requests}
    print(f"\n{'':<14}" + "".join(f"{column:>11}" for column in COLUMNS))
    for request, counts in table.items():
        print(f"{request:<14}" + "".join(f"{counts[column]:>11}" for column in COLUMNS))
    if any(counts["faults"] or counts["unread"] or not counts["kernels"] for counts in table.values()):
        sys.exit("There are faults, programs that were not read, or no kernels.")
    if "darktable" in table and table["darktable"]["offsets"] < LEAST_OF_DARKTABLE_WITHOUT_TWIN:
        sys.exit(f"Fewer than {LEAST_OF_DARKTABLE_WITHOUT_TWIN} of darktable's kernels need no twin.")


if __name__ == "__main__":
    main(*sys.argv[1:])
