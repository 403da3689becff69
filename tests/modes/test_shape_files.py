import shutil
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from core.base.errors import ShapewrightError
from core.data.shapes import Shape
from core.deformation.sample import make_sample
from core.formats.samples import SAMPLE_DATA
from core.formats.shapes.load import load_shapes
from core.formats.shapes.svg import svg_text
from core.formats.shapes.table import table_text
from core.formats.shapes.tps import tps_text
from core.geometry.polylines import signed_area
from sample_data.generate import landmarks

TRIANGLES = [[[1.5, 2], [3, 4], [5, -6]], [[7, 8], [9, 10], [11, 12.25]]]
LONG = "specimen,point,x,y\na,1,1.5,2\na,2,3,4\na,3,5,-6\nb,1,7,8\nb,2,9,10\nb,3,11,12.25\n"
WIDE = "id,x1,y1,x2,y2,x3,y3\na,1.5,2,3,4,5,-6\nb,7,8,9,10,11,12.25\n"
TPS = "LM=3\n1 2\n-1 -1\n5 6\nID=a\nSCALE=2\nlm=0\nCURVES=1\nPOINTS=3\n1,5 2\n3 4\n5 6\nSCALE=\nID=b\n"
PTS = "version: 1\nn_points: 3\n{\n1.5 2\n3 4\n5 -6\n}\n"


def read(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return load_shapes(folder / name)


@pytest.mark.parametrize(
    "text",
    [
        LONG,
        WIDE,
        "\ufeffWings\r\n\r\n" + LONG.upper().replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        "Y (mm),X (mm),Landmark,Specimen ID\n-6,5,10,a\n10,9,2,b\n2,1.5,1,a\n4,3,2,a\n8,7,1,b\n12.25,11,10,b\n",
        "point,x,y\n1,1.5,2\n2,3,4\n3,5,-6\n1,7,8\n2,9,10\n3,11,12.25\n",
        "wing,x,y\na,1.5,2\n,3,4\n,5,-6\nb,7,8\n,9,10\n,11,12.25\n",
        LONG.replace("a,", "a\u00a0a,", 1).replace("\na,", "\na a,"),
        LONG.replace("x,y\n", "x,y\n,,mm,mm\n") + "a,1,1.5,2\n",
        "name,sex,X.1,X.10,X.2,Y.1,Y.10,Y.2\na,f,1.5,5,3,2,-6,4\nb,m,7,11,9,8,12.25,10\n",
        WIDE.replace("x1,y1,x2,y2,x3,y3", "tip_x,tip_y,eye_x,eye_y,fin_x,fin_y"),
        WIDE + "Total,8.5,10,12,14,16,6.25\n",
        "Wings\n1.5\t2\t3\t4\t5\t-6\n7\t8\t9\t10\t11\t12.25\n",
    ],
)
def test_a_table_reads_the_same_however_it_is_laid_out(tmp_path, text):
    assert [shape.points.tolist() for shape in read(tmp_path, "a.csv", text).shapes] == TRIANGLES


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("a.csv", LONG.replace("9,10", "nine,10"), 6, "'nine' is not a number"),
        ("a.csv", LONG + "b,3,0,0\n", 8, "given twice"),
        ("a.csv", WIDE.replace("9,10", "inf,10"), 3, "not a number"),
        ("a.tps", TPS.replace("POINTS=3", "POINTS=4"), 9, "declares 4 points but has 3"),
        ("a.tps", TPS.replace("3 4", "3 4 5"), 11, "needs an x and a y"),
    ],
)
def test_a_bad_record_is_listed_with_its_line_and_the_rest_loads(tmp_path, name, text, line, cause):
    found = read(tmp_path, name, text)
    (problem,) = found.problems
    assert [shape.name for shape in found.shapes] == ["a"]
    assert (problem.file, problem.line) == (name, line) and cause in problem.message


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "x,y,z\n1,2,3\n4,5,6\n7,8,9\n", "three dimensions"),
        ("a.tps", "LM3=1\n1 2 3\n", "three dimensions"),
        ("a.csv", "height,weight\n1,2\n", "Head the columns"),
        ("a.pts", PTS.replace("3 4\n", ""), "declares 3 points but has 2"),
        ("a.doc", "", "Give TPS"),
    ],
)
def test_a_file_with_no_shapes_says_why(tmp_path, name, text, cause):
    with pytest.raises(ShapewrightError, match=cause):
        read(tmp_path, name, text)


def test_tps_is_turned_upright_and_missing_points_are_found_before_scaling(tmp_path):
    a, b = read(tmp_path, "a.tps", TPS).shapes
    np.testing.assert_array_equal(a.points, [[2, -4], [np.nan, np.nan], [10, -12]])
    assert (b.points.tolist(), b.curves) == ([[1.5, -2], [3, -4], [5, -6]], (3,))


def test_points_find_their_photo_among_the_given_files_only(tmp_path):
    Image.new("RGB", (20, 30)).save(tmp_path / "Wing.png")
    text = "LM=3\n1 2\n3 4\n5 6\nIMAGE=C:\\scans\\wing.JPG\n"
    assert read(tmp_path, "a.tps", text).shapes[0].photo is None
    (shape,) = load_shapes(tmp_path).shapes
    assert shape.photo.file_name == "Wing.png" and shape.points[0].tolist() == [1, 28]


def test_a_zip_of_pts_files_is_classed_by_folder(tmp_path):
    for name in "cat/1.pts", "cat/2.PTS", "dog/1.pts", "__MACOSX/._1.pts":
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(PTS)
    found = load_shapes(shutil.make_archive(tmp_path / "pets", "zip", tmp_path / "in"))
    assert [(s.label, s.points.tolist()) for s in found.shapes] == [(c, TRIANGLES[0]) for c in ("cat", "cat", "dog")]


def test_silhouettes_of_any_polarity_give_one_outline(tmp_path):
    mask = cv2.ellipse(np.zeros((80, 120), np.uint8), (60, 40), (58, 39), 0, 0, 360, 255, -1)
    mask[0, 3] = 255
    pictures = {"white": mask, "black": 255 - mask, "ones": mask // 255, "clear": np.dstack([0 * mask] * 3 + [mask])}
    photo = np.tile(np.arange(256, dtype=np.uint8), (9, 1))
    for name, pixels in (pictures | {"x-blank": 0 * mask, "x-photo": photo}).items():
        Image.fromarray(pixels).save(tmp_path / f"{name}.png")
    found = load_shapes(tmp_path)
    assert [problem.file for problem in found.problems] == ["x-blank.png", "x-photo.png"]
    for shape in found.shapes:
        np.testing.assert_array_equal(shape.points, found.shapes[0].points)
        assert abs(signed_area(shape.points)) == pytest.approx(np.pi * 58 * 39, rel=0.02)


def test_polygons_become_outlines_that_know_their_photo(sample_folder, sample_train):
    swans = load_shapes(sample_folder / "train.json").of_class("swan")
    assert len(swans.shapes) == sum(len(photo.boxes("swan")) for photo in sample_train.photos)
    assert make_sample(swans).outlines and all(shape.photo for shape in swans.shapes)


def test_polygons_need_no_photos(sample_folder, tmp_path):
    alone = load_shapes(shutil.copy(sample_folder / "train.json", tmp_path))
    assert len(alone.shapes) == len(load_shapes(sample_folder / "train.json").shapes)
    assert not any(shape.photo for shape in alone.shapes)


def test_written_files_read_back_and_names_stay_text(tmp_path):
    points = np.array([[-1, 1], [np.nan, np.nan], [3, 0.25], [1, 1], [2, 5]])
    shapes = [Shape("=A1 <b>&", points, "@fish", (2,)), Shape("b", points + 1, "eel", (2,))]
    assert "\n=" not in table_text(shapes)
    for name, text in ("a.csv", table_text(shapes)), ("a.tps", tps_text(shapes)):
        for shape, again in zip(shapes, read(tmp_path, name, text).shapes, strict=True):
            np.testing.assert_allclose(again.points - again.points[0], shape.points - shape.points[0])
            assert again.name == shape.name
    sheet = ElementTree.fromstring(svg_text([Shape("<b>&\0", points[2:])], [np.arange(2)]))
    assert [node.tag.rpartition("}")[2] for node in sheet[0]] == ["polyline", "circle", "text"]
    assert sheet[0][2].text == "<b>&"


def test_the_bundled_samples_are_what_the_generator_makes():
    for name, text in landmarks.files().items():
        assert (SAMPLE_DATA / "shapes" / name).read_text(encoding="utf-8") == text


@settings(max_examples=400)
@given(
    st.sampled_from([("a.csv", LONG), ("a.csv", WIDE), ("a.tps", TPS), ("a.pts", PTS)]),
    st.lists(st.tuples(st.integers(0, 90), st.integers(0, 9), st.text('0,.;-e=xy\n" \0é', max_size=4)), max_size=4),
)
def test_a_damaged_file_gives_shapes_or_a_message(tmp_path_factory, original, edits):
    name, text = original
    for at, length, new in edits:
        text = text[:at] + new + text[at + length :]
    try:
        points = make_sample(read(tmp_path_factory.getbasetemp(), name, text)).points
    except ShapewrightError as error:
        assert "\n" not in str(error)
    else:
        assert points.shape[2] == 2 and np.isfinite(points).all()
