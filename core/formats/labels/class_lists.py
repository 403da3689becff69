"""The files that name YOLO's class numbers (`data.yaml`, `obj.names`, `classes.txt`) and Open Images' codes."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...data.dataset import Problem
from ..documents import DAMAGE, Unreadable, read_yaml
from ..files import File
from ..tables import read_rows
from .lines import read_lines
from .records import text

_LIST = re.compile(r".*\.(names|labels)|_?(classes|labels|names|class_?(names|list)|predefined_classes)\.txt", re.I)
_CODES = re.compile(r".*class-descriptions.*\.csv", re.I)


@dataclass(frozen=True)
class ClassList:
    file: File
    names: dict[int, str]
    keypoints: tuple[int, int] | None = None  # how many follow the box in a row, and how many numbers each has
    landmark_names: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: index for index, name in self.names.items()}


def is_class_list(file: File) -> bool:
    return file.suffix in (".yaml", ".yml") or bool(_LIST.fullmatch(file.base) or _CODES.fullmatch(file.base))


class ClassLists:
    """Gives each label file the list that lies nearest to it."""

    def __init__(self, files: Sequence[File], problems: list[Problem]) -> None:
        self._problems = problems
        self._nearest: dict[tuple[str, ...], ClassList | None] = {}
        self._lists: list[ClassList] = []
        self._unnamed: set[object] = set()
        self.codes: dict[str, str] = {}
        for file in files:
            try:
                if _CODES.fullmatch(file.base):
                    self.codes |= {row[0]: row[1] for row in read_rows(file.path) if row[1]}
                elif found := _read(file):
                    self._lists.append(found)
            except Unreadable as error:
                problems.append(Problem(file.name, error.cause, error.line))

    def nearest(self, file: File) -> ClassList | None:
        if file.place not in self._nearest:
            self._nearest[file.place] = self._choose(file.place)
        return self._nearest[file.place]

    def report_unnamed(self, file: File, line: int, index: int) -> None:
        """Once for a missing list, and once for each number that a list lacks."""
        found = self.nearest(file)
        key = found and (found.file, index)
        if key not in self._unnamed and (found or index > 0):
            self._unnamed.add(key)
            lack = f"{found.file.name} has no name for class {index}" if found else "No file names the classes"
            advice = "" if found else " Add data.yaml, obj.names or classes.txt."
            self._problems.append(Problem(file.name, f"{lack}, so the number stands as the name.{advice}", line))

    def _choose(self, place: tuple[str, ...]) -> ClassList | None:
        def nearness(found: ClassList) -> tuple[int, int, bool]:
            shared = len(os.path.commonprefix([found.file.place, place]))
            return shared, shared - len(found.file.place), found.file.stem.lower() in ("data", "dataset", "obj")

        ranked = sorted(self._lists, key=nearness, reverse=True)
        for other in ranked[1:]:
            if nearness(other) == nearness(ranked[0]) and other.names != ranked[0].names:
                message = f"It names the classes differently from {ranked[0].file.name}, which is used. Remove one."
                self._problems.append(Problem(other.file.name, message))
        return ranked[0] if ranked else None


def _read(file: File) -> ClassList | None:
    if file.suffix not in (".yaml", ".yml"):
        return ClassList(file, dict(enumerate(line for _, line in read_lines(file.path))))
    document = read_yaml(file.path)
    if not isinstance(document, dict) or "names" not in document:
        return None
    names = document["names"]
    try:
        pairs = names.items() if isinstance(names, dict) else enumerate([names] if isinstance(names, str) else names)
        named = {int(index): text(name) for index, name in pairs}
    except DAMAGE as error:
        raise Unreadable("Its `names` is neither a list of names nor numbers with names.") from error
    if "kpt_shape" not in document:
        return ClassList(file, named)
    try:
        count, columns = map(int, document["kpt_shape"])
        if count < 1 or columns not in (2, 3):
            raise ValueError
        parts = {named[int(index)]: tuple(map(text, own)) for index, own in document.get("kpt_names", {}).items()}
    except DAMAGE as error:
        raise Unreadable("Its `kpt_shape` is not a count followed by 2 or 3, or its `kpt_names` is damaged.") from error
    return ClassList(file, named, (count, columns), parts)
