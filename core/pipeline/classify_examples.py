"""Where the manual of release 0.1.0 has programs import these from."""

from ..classification.examples import load_labelled, load_unlabelled

__all__ = ["load_labelled", "load_unlabelled"]
