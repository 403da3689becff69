from pathlib import Path

import numpy as np
import pytest

from core.base.errors import ShapewrightError
from core.classification.classifier import fit_columns
from core.data.dataset import Photo
from core.formats.features import OwnFeatures, read_features

PHOTOS = [Photo(name, Path("/data", name), 9, 9) for name in ("dog/1.jpg", "cat/1.jpg", "cat/é 2.JPG")]
VALUES = [[1.5, 2], [3, -4], [5, 600]]


def read(tmp_path, text):
    (tmp_path / "own.csv").write_text(text, encoding="utf-8", newline="")
    return read_features(tmp_path / "own.csv", PHOTOS)


@pytest.mark.parametrize(
    "text",
    [
        "file_name,a,b\ncat/1.jpg,3,-4\ndog/1.jpg,1.5,2\ncat/é 2.JPG,5,600\nextra.jpg,0,0\n",
        "\ufeffMine\r\n\r\nA;B;File name\r\n3;-4;C:\\cat\\1.jpg\r\n1,5;2;C:\\p\\dog\\1.jpg\r\n5;6e2;é%202.jpg\r\n",
        "cat/1,3,-4\ndog/1,1.5,2\né 2,5,600",
        ",file,label,a,b,\n0,cat/1.jpg,0,3,-4,\n1,dog/1.jpg,1,1.5,2,\n2,é 2.jpg,0,5,600,\n",
        ",0,1\ncat/1.jpg,3,-4\ndog/1.jpg,1.5,2\né 2.jpg,5,600\n",
        "file_name,0,1\ncat/1.jpg,3,-4\ndog/1.jpg,1.5,2\né 2.jpg,5,600\n",
        "3,-4\n5,600\n1.5,2\n",
        "0,1\n3,-4\n5,600\n1.5,2\n",
        "a\tb\n3\t-4\n5\t600\n1.5\t2\n",
        "3.0e+00 -4.0e+00\n5.0e+00 6.0e+02\n1.5e+00 2.0e+00\n",
    ],
)
def test_tables_as_people_save_them_give_the_same_rows(tmp_path, text):
    assert read(tmp_path, text).values.tolist() == VALUES


def test_an_array_follows_the_sorted_names(tmp_path):
    np.save(tmp_path / "own.npy", np.array(VALUES)[[1, 2, 0]])
    assert read_features(tmp_path / "own.npy", PHOTOS).values.tolist() == VALUES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,a\ncat/1.jpg,1\ndog/1.jpg,2\n", "no row for the photo cat/é 2"),
        ("file,a\n1.jpg,1\né 2.jpg,2\n", "unclear which row"),
        ("file,a\ncat/1.jpg,1\ndog/1.jpg,n/a\né 2.jpg,2\n", "line 3: 'n/a' is not a number"),
        ("file,a,b\ncat/1.jpg,1,1\ndog/1.jpg,1,\né 2.jpg,2,1\n", "line 3: A number is missing"),
        ("1,2\n3,4\n", "2 rows for 3 photos"),
        ("", "no rows"),
    ],
)
def test_a_faulty_table_names_its_cause(tmp_path, text, cause):
    with pytest.raises(ShapewrightError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize("array", [np.array([{}, {}, {}]), np.array(["a", "b", "c"]), np.array([1, np.nan, 2])])
def test_arrays_of_anything_but_numbers_are_refused(tmp_path, array):
    np.save(tmp_path / "own.npy", array)
    with pytest.raises(ShapewrightError, match="own.npy"):
        read_features(tmp_path / "own.npy", PHOTOS)


def test_columns_are_matched_by_heading_and_lose_their_units():
    given = OwnFeatures(np.array(VALUES), ("a", "b"))
    columns = fit_columns(given, np.arange(3))
    standard = columns.standardised("own", given)
    assert standard.std(0) == pytest.approx(1)
    assert (columns.standardised("own", OwnFeatures(given.values[:, ::-1], ("b", "a"))) == standard).all()
    with pytest.raises(ShapewrightError, match="lack the column 'b'"):
        columns.standardised("own", OwnFeatures(given.values, ("a", "c")))
