"""Where the manual of release 0.1.0 has programs import these from."""

from ..classification.classifier import classify, train_classifier

__all__ = ["classify", "train_classifier"]
