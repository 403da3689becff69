import io
import zipfile
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.base import storage
from core.base.arrays import Array
from core.base.cache import MemoryCache
from core.base.digest import digest
from core.base.errors import ShapewrightError


@dataclass(frozen=True)
class Thing:
    name: str
    rows: tuple[Array, ...]
    extra: Array | None = None


THING = Thing("é", (np.arange(6, dtype=np.float32).reshape(2, 3), np.array([True])))


def stored(value=THING, kind="thing", version=1):
    file = io.BytesIO()
    storage.dump(value, file, kind=kind, version=version)
    return file.getvalue()


def opened(data, version=1, **options):
    return storage.load(Thing, io.BytesIO(data), kind="thing", version=version, **options)


def test_a_round_trip_keeps_values_and_types():
    assert digest(opened(stored())) == digest(THING)


def test_an_old_version_is_migrated_and_a_newer_refused():
    assert opened(stored(), 2, migrations={1: lambda tree: tree | {"name": "new"}}).name == "new"
    with pytest.raises(ShapewrightError, match="newer"):
        opened(stored(version=2))
    with pytest.raises(ShapewrightError, match="holds a other"):
        opened(stored(kind="other"))


def test_a_pickled_member_is_never_unpickled():
    pickled, file = io.BytesIO(), io.BytesIO()
    np.save(pickled, np.array([{}]), allow_pickle=True)
    with zipfile.ZipFile(io.BytesIO(stored())) as source, zipfile.ZipFile(file, "w") as target:
        for name in source.namelist():
            target.writestr(name, pickled.getvalue() if name == "0.npy" else source.read(name))
    with pytest.raises(ShapewrightError, match="damaged"):
        opened(file.getvalue())


@given(st.integers(0, len(stored()) - 1), st.integers(1, 255), st.booleans())
def test_damage_is_reported_or_harmless(place, change, cut):
    data = bytearray(stored())
    data[place] ^= change
    try:
        assert digest(opened(bytes(data[:place] if cut else data))) == digest(THING)
    except ShapewrightError as error:
        assert "\n" not in str(error)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "kept"
    path.write_text("old")
    with pytest.raises(ShapewrightError, match="No space"), storage.replacing(path) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_a_digest_sees_one_pixel_of_a_large_array():
    pixels = np.zeros((2000, 2000), np.uint8)
    before = digest(pixels)
    pixels[1234, 567] = 1
    assert digest(pixels) != before


def test_the_memory_cache_drops_the_least_recently_used():
    cache, made = MemoryCache(max_bytes=3500), []
    for key in "abacab":
        cache.fetch(key, np.ndarray, lambda key=key: made.append(key) or np.zeros(1000, np.uint8))
    assert made == list("abcb")


def test_a_file_that_a_reader_holds_for_a_moment_is_still_replaced(tmp_path, monkeypatch):
    refusals, rename = [PermissionError(13, "Access is denied")] * 3, type(tmp_path).replace

    def as_on_windows(source, target):
        if refusals:
            raise refusals.pop()
        return rename(source, target)

    monkeypatch.setattr(type(tmp_path), "replace", as_on_windows)
    with storage.replacing(tmp_path / "job.zip") as file:
        file.write(b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]
