#!/usr/bin/env python3
"""Checks that the manual's links and anchors lead somewhere, that docs/README.md lists every page, that the pages which
source files name exist, and that the guide is within its word limit. Usage: tools/check_docs.py [ROOT]"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

GUIDE = ("guide.md", "mali.md", "amd.md")
GUIDE_WORD_LIMIT = 3000
SOURCE_FOLDERS = ("bench", "cl", "cmake", "examples", "include", "packaging", "platforms", "python", "sim", "src",
                  "tests", "tools")


def prose(page: Path) -> str:
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(page: Path) -> set[str]:
    """The anchors that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ +(.*)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-") for heading in headings}


def links(page: Path) -> list[str]:
    targets = re.findall(r"(?<!\\)\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [target for target in targets if not re.match(r"[a-z]+:", target)]


def resolves(link: str, folder: Path, this_page: Path) -> bool:
    name, _, anchor = unquote(link).partition("#")
    target = folder / name if name else this_page
    return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors(target))


def problems(root: Path) -> Iterator[str]:
    docs = root / "docs"
    index = docs / "README.md"
    pages = sorted(docs.rglob("*.md"))
    for page in [root / "README.md", *pages]:
        for link in links(page):
            if not resolves(link, page.parent, page):
                yield f"{page.relative_to(root)}: the link to {link} is broken"

    listed = {docs / link.partition("#")[0] for link in links(index)}
    for page in pages:
        if page != index and page not in listed:
            yield f"docs/README.md does not list {page.relative_to(docs)}"

    for source in sorted(path for folder in SOURCE_FOLDERS for path in (root / folder).rglob("*") if path.is_file()):
        if source.suffix == ".pyc":
            continue
        for link in re.findall(r"\bdocs/[\w/-]+\.md(?:#[\w-]+)?", source.read_text("utf-8", errors="replace")):
            if not resolves(link, root, source):
                yield f"{source.relative_to(root)}: {link} does not exist"

    words = sum(len((docs / name).read_text(encoding="utf-8").split()) for name in GUIDE if (docs / name).exists())
    if words >= GUIDE_WORD_LIMIT:
        yield f"the guide ({', '.join(GUIDE)}) has {words} words, and must have fewer than {GUIDE_WORD_LIMIT}"


def main() -> int:
    found = list(problems(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent))
    for problem in found:
        print(problem, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
