"""The old name of `view`."""

from .view import StageView as Bench
from .view import choose_class, choose_number

__all__ = ["Bench", "choose_class", "choose_number"]
