"""A pytest plug-in that tells pytest-xdist which tests must share a worker, and which to start with.

Each worker builds its own fixtures, so tests that share a model, an installation or a file's own server stay together.
All workers use the compiled loops in the checkout's `__pycache__` folders.
"""

import pytest

# Long groups go first, so that the workers end together. One installs while another's server learns the samples.
FIRST = ("installed", "tests/browser", "tests/pipeline", "tests/workspace", "tests/docs", "tests/showing")


def pytest_collection_modifyitems(items):
    """A file goes with its folder if it uses a fixture that the folder shares, and otherwise by itself."""
    sharing = {item.path for item in items if _uses_folder_fixture(item)}
    groups = {}
    for item in items:
        place = (item.path.parent if item.path in sharing else item.path).relative_to(item.config.rootpath)
        groups[item] = "installed" if "installed" in item.fixturenames else place.as_posix()
        item.add_marker(pytest.mark.xdist_group(groups[item]))
    items.sort(key=lambda item: [not groups[item].startswith(start) for start in FIRST])


def _uses_folder_fixture(item):
    """Session fixtures do not count: they are cheap, or like the browser and its server, wanted in every worker."""
    fixtures = (found[-1] for found in item._fixtureinfo.name2fixturedefs.values())
    return any(fixture.scope == "package" for fixture in fixtures)
