#!/usr/bin/env python3
"""Usage: report.py LOG...

Makes a table of the logs of subject.cpp, and fails if a twin costs too much.
"""

import re
import sys
from pathlib import Path
from typing import NamedTuple

MOST_ADDED_INSTRUCTIONS = 12
MOST_ADDED_SHARE = 0.03


class Figures(NamedTuple):
    instructions: int
    threads: int
    largest_group: int
    registers: str  # Mesa 25 gives none for Bifrost and Valhall, where the threads halve past 32.
    spills: int


def only_number(pattern: str, text: str) -> int:
    found = re.findall(pattern, text)
    if len(found) != 1:
        sys.exit(f"{len(found)} matches of '{pattern}', and not one, in:\n{text[:2000]}")
    return int(found[0])


def figures(build: str) -> Figures:
    # Mesa still reports success then.
    if build.startswith("twin") and re.search(r"MESA: error|ERROR:| 0 registers", build):
        sys.exit(f"Mesa could not compile a twin:\n{build[:2000]}")
    largest = only_number(r"@largest (\d+)", build)
    if "SHADER STATS" not in build:
        return Figures(only_number(r"(\d+) inst", build), only_number(r"(\d+) threads", build), largest,
                       "".join(re.findall(r"(\d+) registers", build)) or "-", only_number(r"(\d+):\d+ spills", build))
    # radeonsi gives no count, but lists each instruction with its encoding.
    instructions = len(re.findall(r"^\t\w+.*; [0-9a-f]{8}", build, re.MULTILINE))
    if instructions == 0:
        sys.exit(f"no disassembly in:\n{build[:2000]}")
    return Figures(instructions, only_number(r"Max Waves: (\d+)", build), largest,
                   str(only_number(r"\nVGPRS: (\d+)", build)), only_number(r"Spilled VGPRs: (\d+)", build))


def is_cheap(original: Figures, twin: Figures) -> bool:
    allowed = max(MOST_ADDED_INSTRUCTIONS, MOST_ADDED_SHARE * original.instructions)
    return (
        twin.instructions - original.instructions <= allowed
        and twin.threads >= original.threads
        and twin.largest_group >= original.largest_group
    )


def report(log: str) -> bool:
    heading, *cases = log.split("\n@case ")
    print(f"\nCompiled for {heading.split('@device ')[1].splitlines()[0]}: with offsets, then the twin")
    print(f"{'Kernel':<30}{'Instructions':>14}{'Threads':>14}{'Largest group':>15}{'Registers':>11}{'Spills':>9}")
    passed = bool(cases)
    for case in cases:
        title = case.splitlines()[0]
        builds = [figures(build) for build in case.split("\n@build ")[1:]]
        cells = [", ".join(map(str, column)) for column in zip(*builds)]
        has_twin = len(builds) > 1
        # A suspending twin has no target here: what it adds lies outside its loops.
        holds = has_twin != ("global ids" in title) and ("suspending" in title or is_cheap(builds[0], builds[-1]))
        remark = "  MISSES THE TARGET" if not holds else "" if has_twin else "  no twin"
        print(f"{title:<30}{cells[0]:>14}{cells[1]:>14}{cells[2]:>15}{cells[3]:>11}{cells[4]:>9}{remark}")
        passed &= holds
    return passed


if __name__ == "__main__":
    verdicts = [report(Path(name).read_text(errors="replace")) for name in sys.argv[1:]]
    sys.exit(0 if verdicts and all(verdicts) else 1)
