"""A pytest plug-in that tells pytest-xdist which tests must share a worker.

Each worker builds its own fixtures, so tests that share a server, a model or an installation stay together. All workers
use the compiled loops in the checkout's `__pycache__` folders.
"""

import pytest


def pytest_collection_modifyitems(items):
    """A file goes with its folder if it uses a fixture that the folder shares, and otherwise by itself."""
    sharing = {item.path for item in items if _uses_folder_fixture(item)}
    for item in items:
        place = (item.path.parent if item.path in sharing else item.path).relative_to(item.config.rootpath)
        item.add_marker(pytest.mark.xdist_group("installed" if "installed" in item.fixturenames else place.as_posix()))


def _uses_folder_fixture(item):
    fixtures = (found[-1] for found in item._fixtureinfo.name2fixturedefs.values())
    folder = item.nodeid.partition("::")[0].rpartition("/")[0]
    return any(fixture.scope in ("package", "session") and fixture.baseid == folder != "tests" for fixture in fixtures)
