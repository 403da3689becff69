"""Servers that are cheap to start."""

import os
from contextlib import ExitStack, contextmanager, suppress
from unittest.mock import patch

from benchmarks import serving
from core.workspace.store import Workspace


@contextmanager
def running_app(workspace, *flags, warm_up=False, **how):
    """A server that uses the run's one stage cache, and without `warm_up` learns only what its pages ask for."""
    with suppress(OSError):  # A restarted server has the link already, and Windows may refuse it.
        (Workspace(workspace).root / "cache").symlink_to(os.environ["TEST_STAGE_FOLDER"], target_is_directory=True)
    with ExitStack() as stack:
        with patch.dict(os.environ, SHAPEWRIGHT_WARM_UP=str(int(warm_up))):
            app = stack.enter_context(serving.running_app(workspace, *flags, **how))
        yield app
