import os
from dataclasses import dataclass

import numpy as np
import pytest

from core.base.arrays import Array
from core.workspace.cache import DiskCache, LayeredCache


@dataclass(frozen=True)
class Result:
    values: Array


def fetch(cache, key):
    """Whether it had to be computed."""
    computed = []
    result = cache.fetch(key, Result, lambda: computed.append(key) or Result(np.full(10_000, float(len(key)))))
    assert (result.values == len(key)).all()
    return bool(computed)


def test_results_outlive_the_process_that_made_them(tmp_path):
    assert fetch(LayeredCache(DiskCache(tmp_path)), "a/../b")
    assert not fetch(LayeredCache(DiskCache(tmp_path)), "a/../b")


def test_it_stays_within_its_size_and_keeps_what_is_used(tmp_path):
    cache = DiskCache(tmp_path, 1_000_000)
    fetch(cache, "favourite")
    for number in range(60):
        for path in tmp_path.iterdir():  # a second passes
            os.utime(path, (path.stat().st_mtime - 1,) * 2)
        assert not fetch(cache, "favourite")
        fetch(cache, str(number))
        assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 1_000_000
    assert fetch(cache, "0")


@pytest.mark.parametrize("spoil", [lambda data: data[:500], lambda data: data[:5000] + b"?" + data[5001:]])
def test_a_damaged_result_is_recomputed(tmp_path, spoil):
    fetch(DiskCache(tmp_path), "a")
    (path,) = tmp_path.iterdir()
    path.write_bytes(spoil(path.read_bytes()))
    assert fetch(DiskCache(tmp_path), "a")
    assert not fetch(DiskCache(tmp_path), "a")


def test_a_cache_that_cannot_write_still_answers(tmp_path):
    (tmp_path / "file").touch()
    assert fetch(DiskCache(tmp_path / "file" / "cache"), "a")
