"""Text, JSON, XML and YAML files parsed. Errors give the cause and the line; the caller knows the file's name."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..base.errors import ShapewrightError
from ..data.limits import MAX_LABEL_FILE_BYTES

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

# What walking a parsed document raises when a field is missing or of the wrong kind.
DAMAGE = (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)
_NOT_UTF8 = "The text is not UTF-8. Save the file as UTF-8 (in Excel, as CSV UTF-8)."
_LINE = " line"  # no real attribute has such a name


class Unreadable(ShapewrightError):
    """A fault in a file, or in one record of it."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause if line is None else f"Line {line}: {cause}")
        self.cause, self.line = cause, line


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_LABEL_FILE_BYTES:
            raise Unreadable(f"The file is over the limit of {MAX_LABEL_FILE_BYTES >> 20} MB. Split it up.")
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"The file cannot be read: {error.strerror}.") from error


def read_text(path: Path) -> str:
    """UTF-8, or what Windows saves: UTF-16 and Windows-1252."""
    from charset_normalizer import from_bytes

    # The settings turn off its judging of languages, so that the first encoding that decodes is taken.
    found = from_bytes(
        read_bytes(path), steps=1, chunk_size=1, threshold=99, language_threshold=1, preemptive_behaviour=False,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
    ).best()  # fmt: skip
    if found is None:
        raise Unreadable(_NOT_UTF8)
    return str(found)


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_bytes(path), strict=False)
    except json.JSONDecodeError as error:
        raise Unreadable(f"The JSON is damaged at column {error.colno}: {error.msg}.", error.lineno) from error
    except UnicodeDecodeError as error:
        raise Unreadable(_NOT_UTF8, error.object.count(b"\n", 0, error.start) + 1) from error
    except (RecursionError, ValueError) as error:
        raise Unreadable("The JSON is nested too deeply, or holds an endless number.") from error


def read_xml(path: Path) -> Element:
    """The root, with tags in lower case and without namespaces. Entities are refused."""
    from xml.etree.ElementTree import TreeBuilder

    from defusedxml import DefusedXmlException, ElementTree

    class Builder(TreeBuilder):
        def start(self, tag: Any, attributes: dict[Any, Any]) -> Element:
            attributes[_LINE] = str(parser.parser.CurrentLineNumber)
            return super().start(tag.rpartition("}")[2].lower(), attributes)

    parser = ElementTree.XMLParser(target=Builder())
    try:
        parser.feed(read_bytes(path).lstrip())
        return parser.close()
    except ElementTree.ParseError as error:
        raise Unreadable(f"The XML is damaged: {str(error).rpartition(': line')[0]}.", error.position[0]) from error
    except DefusedXmlException as error:
        raise Unreadable("The XML declares entities, which are not read. Remove its DOCTYPE.") from error
    except (LookupError, ValueError) as error:
        raise Unreadable("The XML declares an encoding that is not read. Save it as UTF-8.") from error


def line_of(element: Element) -> int:
    return int(element.attrib[_LINE])


def read_yaml(path: Path) -> Any:
    """Every scalar stays text, so that a class named `no` or `010` keeps its name."""
    import yaml

    try:
        return yaml.load(read_text(path), yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise Unreadable(f"The YAML is damaged: {error.problem}.", line) from error
    except (yaml.YAMLError, *DAMAGE) as error:
        raise Unreadable("The YAML is damaged or is not UTF-8 text. Save it as UTF-8.") from error
