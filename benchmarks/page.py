"""The benchmarks page. A topic's section lies between two comments; what is outside them is never touched."""

import os
import platform
import re
from collections.abc import Sequence
from pathlib import Path

from core.base.parallel import CORES

from .plots import save_plot
from .report import Table


def hardware() -> str:
    listing = Path("/proc/cpuinfo")
    text = listing.read_text() if listing.exists() else ""
    models, vectors = re.findall(r"model name\s*: (.+)", text), " (AVX-512)" if "avx512f" in text else ""
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{CORES} cores of {models[0] if models else platform.machine()}{vectors} with {memory:.0f} GB, "
        f"{platform.system()}, Python {platform.python_version()}"
    )


def write_section(page: Path, name: str, tables: Sequence[Table]) -> None:
    """Replace the section and its plots, or add it under a heading at the end of the page."""
    for stale in page.parent.glob(f"plots/{name}-[0-9]*.svg"):
        stale.unlink()
    blocks = []
    for number, table in enumerate(tables, 1):
        blocks.append(table.markdown())
        if table.plot:
            link = f"plots/{name}-{number}.svg"
            save_plot(table, table.plot, page.parent / link)
            blocks.append(f"![{table.title}]({link})")
    blocks.append(f"Measured by `python -m benchmarks DATA --only {name}` on {hardware()}.")

    begin, end = f"<!-- begin {name} -->", f"<!-- end {name} -->"
    text = page.read_text(encoding="utf-8") if page.exists() else "# Benchmarks\n"
    if begin not in text:
        text += f"\n## {name.replace('.', ': ').capitalize()}\n\n{begin}{end}\n"
    before, rest = text.split(begin)
    _, after = rest.split(end)
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text(before + "\n\n".join([begin, *blocks, end]) + after, encoding="utf-8")
