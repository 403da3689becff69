import struct
import tarfile
import zlib

import pytest

from core.base.errors import ShapewrightError
from core.data import limits
from core.formats.load import load_dataset
from tests.inputs.making import PHOTO, boxes, coco, encoded, faults, labelme, voc, write, zipped


def test_limits_lie_above_real_use():
    assert limits.MAX_PIXELS > 50e6
    assert limits.MAX_FILES > 3 * 20_000


@pytest.mark.filterwarnings("ignore:Image size")
@pytest.mark.parametrize("side", [13_000, 60_000])
def test_a_photo_over_the_limit_is_refused_from_its_header(load, side):
    png = encoded(kind="PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    dataset = load({"huge.png": png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]})
    assert faults(dataset) == [("huge.png", None)]
    assert "150 megapixels" in dataset.problems[0].message


def test_a_zip_bomb_is_refused_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACK_ALLOWANCE", 1 << 20)
    write(tmp_path, {"bomb.zip": zipped({"a.jpg": PHOTO, "zeros.txt": bytes(5 << 20)})})
    with pytest.raises(ShapewrightError, match="100 times its size"):
        load_dataset(tmp_path / "bomb.zip", scratch=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["bomb.zip"]


def test_too_many_files_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILES", 3)
    many = {f"{number}.jpg": PHOTO for number in range(4)}
    for source in (write(tmp_path / "folder", many), write(tmp_path / "zip", {"a.zip": zipped(many)})):
        with pytest.raises(ShapewrightError, match="more files than the limit"):
            load_dataset(source)


def test_deep_nesting_is_refused(tmp_path):
    nested = {"a.jpg": PHOTO}
    for _ in range(limits.MAX_ARCHIVE_DEPTH + 1):
        nested = {"in.zip": zipped(nested)}
    deep = {"d/" * 50 + "a.jpg": PHOTO}
    for index, content in enumerate((nested, deep, {"deep.zip": zipped(deep)})):
        with pytest.raises(ShapewrightError, match="limit"):
            load_dataset(write(tmp_path / str(index), content))


def test_a_folder_that_links_to_itself_is_walked_once(tmp_path):
    (write(tmp_path, {"a.jpg": PHOTO}) / "again").symlink_to(tmp_path)
    assert len(load_dataset(tmp_path).photos) == 1


def test_names_in_an_archive_are_never_paths(tmp_path):
    names = "../../escaped.jpg", f"{tmp_path}/absolute.jpg", "C:\\..\\drive.jpg"
    write(tmp_path, {"in/side/a.zip": zipped(dict.fromkeys(names, PHOTO))})
    scratch = tmp_path / "in/side"
    assert len(load_dataset(scratch / "a.zip", scratch=scratch).photos) == 3
    assert {path.name for path in tmp_path.rglob("*.jpg")} == {"0.jpg", "1.jpg", "2.jpg"}


def test_links_in_an_archive_are_not_followed(tmp_path):
    write(tmp_path, {"private.jpg": PHOTO, "a.jpg": PHOTO})
    with tarfile.open(tmp_path / "set.tar", "w") as tar:
        tar.add(tmp_path / "a.jpg", "a.jpg")
        link = tarfile.TarInfo("link.jpg")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "private.jpg")
        tar.addfile(link)
    assert list(boxes(load_dataset(tmp_path / "set.tar"))) == ["a.jpg"]


@pytest.mark.parametrize("name", ["../private.jpg", "..\\private.jpg", "%2e%2e/private.jpg", "{folder}/private.jpg"])
def test_labels_cannot_reach_outside_the_upload(tmp_path, name):
    name = name.format(folder=tmp_path)
    labels = {"c.json": coco(name), "v.xml": voc(name=name), "l.json": labelme() | {"imagePath": name}}
    upload = write(write(tmp_path, {"private.jpg": PHOTO}) / "upload", labels)
    for source in (upload, *upload.iterdir()):
        with pytest.raises(ShapewrightError, match="is missing"):
            load_dataset(source)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "swan">]><annotation><filename>&b;</filename></annotation>'),
        pytest.param("a.txt", "0 .5 .5 .1 .1\n" * 300_000, id="lines"),
        pytest.param("deep.json", "[" * 100_000, id="json"),
        pytest.param("deep.yaml", "names: " + "[" * 1_000, id="yaml"),
        ("mask.json", coco(segmentation={"size": [10**6, 10**6], "counts": [0, 10**12]})),
    ],
)
def test_files_that_would_exhaust_a_parser_are_listed(load, name, content):
    assert [file for file, _ in faults(load({name: content}))] == [name]
