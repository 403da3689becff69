"""Measures Shapewright beside its peers, and rewrites the measured sections of docs/benchmarks.md."""

import argparse
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from .page import write_section
from .topics import measure, section_names

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"


def main() -> None:
    sections = section_names()
    topics = sorted({*sections, *(name.partition(".")[0] for name in sections)})
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="the folder of benchmark packs")
    parser.add_argument("--only", nargs="+", action="extend", choices=topics, metavar="TOPIC", help=", ".join(topics))
    parser.add_argument("--page", type=Path, default=PAGE, help="the page to rewrite")
    parser.add_argument("--tools", type=Path, help="the folder of peer_dlib.py and score.py (default: DATA/../tools)")
    parser.add_argument("--peer-python", metavar="PYTHON", help="an interpreter that has dlib (default: this one)")
    parser.add_argument("--label", help="a trial on one class: print the tables and leave the page alone")
    given = parser.parse_args()
    if not given.data.is_dir():
        parser.error(f"{given.data} is not a folder.")

    options = {"tools": given.tools, "peer_python": given.peer_python, "label": given.label}
    failed = []
    for name in sections:
        if given.only and not {name, name.partition(".")[0]} & set(given.only):
            continue
        print(f"Measuring {name}", file=sys.stderr)
        try:
            # A process each, so that no topic inherits another's caches or thread limits.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                tables = pool.submit(measure, name, given.data.resolve(), options).result()
        except Exception:
            traceback.print_exc()
            failed.append(name)
            continue
        print(*(table.markdown() for table in tables), sep="\n\n", end="\n\n", flush=True)
        if not given.label:
            write_section(given.page, name, tables)
    if failed:
        sys.exit(f"Not measured, and left as they were: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
