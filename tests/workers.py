"""A pytest plug-in that tells pytest-xdist which tests must share a worker.

Each worker builds its own fixtures, so tests that share a server, a model or an installation stay together. All workers
use the compiled loops in the checkout's `__pycache__` folders.
"""

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.xdist_group(_group(item)))


def _group(item):
    """The test's folder if it uses a fixture that the folder shares, or else its file."""
    if "installed" in item.fixturenames:
        return "installed"
    file = item.nodeid.partition("::")[0]
    folder = file.rpartition("/")[0]
    fixtures = (found[-1] for found in item._fixtureinfo.name2fixturedefs.values())
    shared = any(fixture.scope in ("package", "session") and fixture.baseid == folder for fixture in fixtures)
    return folder if shared and folder != "tests" else file
