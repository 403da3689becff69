"""The guard that commands pass before they write, the marks on results, and the limit on BLAS."""

import threading

import numpy  # noqa: F401 (brings a BLAS)
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from core.base.errors import ShapewrightError
from core.base.outputs import sort_out, write_output, write_outputs
from core.base.parallel import one_blas_thread, thread_map
from core.cli.guards import check_outputs


def sorted_out(root):
    return sort_out({path.relative_to(root).as_posix(): path for path in root.rglob("*") if path.is_file()})


def test_results_are_told_from_data_until_the_user_changes_them(tmp_path):
    (tmp_path / "mine.csv").write_text("a")
    write_output(tmp_path / "found.csv", "b")
    write_outputs(tmp_path / "results", {"scores.csv": "c"})
    write_outputs(tmp_path, {"scores.csv": "d"})
    assert sorted_out(tmp_path) == ({"mine.csv"}, ["found.csv", "results/", "scores.csv"])
    assert sorted_out(tmp_path / "results") == ({"scores.csv"}, [])
    (tmp_path / "found.csv").write_text("corrected")
    assert sorted_out(tmp_path)[0] == {"mine.csv", "found.csv"}


def test_an_input_is_kept_however_it_is_reached(tmp_path):
    (data := tmp_path / "d" / "deep").mkdir(parents=True)
    for path in (data / "l.json", tmp_path / "linked.json", tmp_path / "0.jpg", tmp_path / "other.json"):
        path.write_text("{}")
    (data / "link.json").symlink_to(tmp_path / "linked.json")
    for out in (data / "l.json", data / ".." / "deep" / "l.json", tmp_path / "linked.json", tmp_path / "0.jpg"):
        with pytest.raises(ShapewrightError, match="overwrite an input"):
            check_outputs(out, inputs=[tmp_path / "d"])
    check_outputs(tmp_path / "other.json", data / "new" / "found.json", None, inputs=[tmp_path / "d"])
    assert not (data / "new").exists()


@pytest.mark.parametrize("second", ["x", "X", "sub/../x", "x/model"])
def test_two_outputs_need_two_names(tmp_path, second):
    with pytest.raises(ShapewrightError, match="Two outputs"):
        check_outputs(tmp_path / "x", tmp_path / second)


def test_a_place_that_cannot_be_written_is_refused(tmp_path):
    (tmp_path / "file").touch()
    for out in (tmp_path / "file" / "x", tmp_path / ("x" * 300)):
        with pytest.raises(ShapewrightError, match="Cannot write"):
            check_outputs(out)


def blas_threads(_=None):
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_the_host_gets_its_blas_threads_back_from_the_last_holder():
    entered, leave = threading.Event(), threading.Event()

    @one_blas_thread()
    def hold():
        entered.set()
        leave.wait()

    with threadpool_limits(2, "blas"):
        before = blas_threads()
        assert thread_map(blas_threads, range(3)) == [{1}] * 3
        assert blas_threads() == before != {1}
        with one_blas_thread():
            (other := threading.Thread(target=hold)).start()
            entered.wait()
        during = blas_threads()
        leave.set()
        other.join()
        assert (during, blas_threads()) == ({1}, before)
