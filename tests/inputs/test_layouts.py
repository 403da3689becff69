import tarfile
import unicodedata

import pytest

from core.base.errors import ShapewrightError
from core.formats.classes import classes_csv, classes_in
from core.formats.files import list_files
from core.formats.load import NoPhotos, load_dataset
from tests.inputs.making import BOX, PHOTO, TABLE, YOLO_ROW, boxes, coco, faults, voc, write, zipped

SWAN = [("swan", *BOX)]
SET = {"images/a.jpg": PHOTO, "images/b.jpg": PHOTO, "labels/a.txt": YOLO_ROW, "classes.txt": "swan"}


def test_a_folder_and_archives_of_it_give_the_same_data_set(tmp_path):
    wrapped = {f"set/{name}": content for name, content in SET.items()}
    write(tmp_path, wrapped | {"contents.zip": zipped(SET), "upload/only.zip": zipped(wrapped)})
    write(
        tmp_path,
        {"mac.zip": zipped(wrapped | {"__MACOSX/set/._a.jpg": "x"}), "twice.zip": zipped({"in.zip": zipped(SET)})},
    )
    write(tmp_path, {"windows.ZIP": zipped({name.replace("/", "\\"): content for name, content in SET.items()})})
    with tarfile.open(tmp_path / "set.tgz", "w:gz") as tar:
        tar.add(tmp_path / "set", "set")
    for source in tmp_path.iterdir():
        dataset = load_dataset(source)
        assert (boxes(dataset), dataset.problems) == ({"images/a.jpg": SWAN, "images/b.jpg": []}, ()), source


def test_an_archive_beside_its_own_contents_adds_nothing(load):
    assert len(load(SET | {"download.zip": zipped(SET)}, None).photos) == 2


def test_labels_come_later(tmp_path):
    photos = load_dataset(write(tmp_path / "first", {"a.jpg": PHOTO, "b.jpg": PHOTO + b" "}))
    later = write(tmp_path / "later", {"a.xml": voc()})
    with pytest.raises(NoPhotos, match="a.jpg is missing"):
        load_dataset(later)
    merged = load_dataset(later, base=photos)
    assert boxes(merged) == {"a.jpg": SWAN, "b.jpg": []}
    assert merged.photos[1] is photos.photos[1]
    assert boxes(load_dataset(tmp_path / "first", later, base=merged)) == boxes(merged)


def test_a_new_photo_does_not_take_the_name_of_an_old_one(tmp_path):
    old = load_dataset(write(tmp_path / "old", {"a.jpg": PHOTO}))
    both = load_dataset(write(tmp_path / "new", {"a.jpg": PHOTO + b" ", "a.xml": voc()}), base=old)
    assert list(boxes(both).values()) == [[], SWAN]


def test_clutter_and_by_products_are_not_photos(load):
    names = "__MACOSX/a.jpg", "._a.jpg", ".DS_Store", "Thumbs.db", "a_edges.tif", "a_swans_outlines.pgm"
    dataset = load(dict.fromkeys(names, PHOTO[:9]) | {"SegmentationClass/a.png": PHOTO})
    assert (list(boxes(dataset)), dataset.problems) == (["a.jpg"], ())


@pytest.mark.parametrize(
    ("on_disk", "in_labels"),
    [
        ("A.JPG", "a.jpg"),
        (unicodedata.normalize("NFD", "cygne é.jpg"), "cygne é.jpg"),
        ("my swan.jpg", "my%20swan.jpg"),
        ("my%20swan.jpg", "my%20swan.jpg"),
        ("photos/a.jpg", "C:\\Users\\me\\swans\\a.jpg"),
        ("photos/a.jpg", "/home/me/a.jpg"),
        ("photos/a.jpg", "https://example.org/x/a.jpg?size=1"),
        ("a.png", "a.jpg"),
        ("v1.2.jpg", "v1.2"),
    ],
)
def test_names_find_their_photo_and_stay_as_given(load, on_disk, in_labels):
    dataset = load({on_disk: PHOTO, "c.json": coco(in_labels)}, None)
    assert (boxes(dataset), dataset.problems) == ({in_labels: SWAN}, ())


TWINS = {"day/a.jpg": PHOTO, "night/a.jpg": PHOTO}


@pytest.mark.parametrize(
    "labels",
    [
        {"c.json": coco("D:\\x\\night\\a.jpg")},
        {"night/t.csv": TABLE},
        {"night/a.xml": voc()},
        {"labels/night/a.txt": YOLO_ROW, "obj.names": "swan"},
        {"annotations/instances_night.json": coco()},
    ],
)
def test_one_base_name_in_two_folders(load, labels):
    dataset = load(TWINS | labels, None)
    assert [(photo.source.parent.name, len(photo.objects)) for photo in dataset.photos] == [("day", 0), ("night", 1)]


def test_a_name_that_fits_two_photos_is_listed_as_unmatched(load):
    dataset = load(TWINS | {"c.json": coco()}, None)
    assert not any(photo.objects for photo in dataset.photos)
    assert "day/a.jpg or night/a.jpg" in dataset.problems[0].message


def test_namesakes_get_distinct_names(load):
    assert boxes(load(TWINS | {"day/a.xml": voc(), "night/a.xml": voc()}, None)) == dict.fromkeys(TWINS, SWAN)


@pytest.mark.parametrize(
    "files",
    [
        {"day/a.jpg": PHOTO, "day/a.xml": voc(), "night/a.xml": voc((1, 1, 9, 9))},
        {"day/a.jpg": PHOTO, "t.csv": TABLE.replace("a.jpg", "day/a.jpg") + "night/a.jpg,120,80,swan,1,1,9,9"},
        {"images/train/a.jpg": PHOTO, "c.json": coco(), "labels/val/a.txt": "0 .5 .5 .1 .1"},
    ],
)
def test_the_labels_of_a_missing_photo_do_not_land_on_its_namesake(load, files):
    dataset = load(files, None)
    assert list(boxes(dataset).values()) == [SWAN]
    assert "is missing" in dataset.problems[0].message


def test_a_renamed_pair_goes_by_its_file_names(load):
    assert boxes(load({"b.jpg": PHOTO, "b.xml": voc(name="a.jpg")})) == {"a.jpg": [], "b.jpg": SWAN}


@pytest.mark.parametrize("labels", ["c.json", "annotations/c.json", "labels/a.txt"])
def test_a_label_file_named_alone_brings_just_its_photos(tmp_path, labels):
    write(tmp_path, SET | {"c.json": coco("images/a.jpg"), "annotations/c.json": coco()})
    assert list(boxes(load_dataset(tmp_path / labels)).values()) == [SWAN]


@pytest.mark.parametrize(
    ("files", "splits"),
    [
        ({"train/a.jpg": PHOTO, "valid/b.jpg": PHOTO}, ["train", "val"]),
        ({"a.jpg": PHOTO, "b.jpg": PHOTO, "x_test2017.json": coco("b.jpg")}, ["", "test"]),
        ({"a.jpg": PHOTO, "b.jpg": PHOTO, "Main/train.txt": "a\n", "val.txt": "data/b.jpg\n"}, ["train", "val"]),
    ],
)
def test_the_datas_own_split(load, files, splits):
    dataset = load(files, None)
    assert ([photo.split for photo in dataset.photos], dataset.problems) == (splits, ())


def test_a_damaged_archive_stops_nothing_else(load):
    assert faults(load({"more.zip": zipped(SET)[:-40]})) == [("more.zip", None)]


def test_nothing_to_load_is_one_clear_line(tmp_path):
    with pytest.raises(ShapewrightError, match="No photos were found"):
        load_dataset(tmp_path)
    with pytest.raises(ShapewrightError, match="no file or folder"):
        load_dataset(tmp_path / "nowhere")


def test_a_folder_a_class(tmp_path):
    names = "train/swan/1.jpg", "train/=goose/1.jpg", "test/swan/2.jpg", "stray.jpg"
    write(tmp_path, {"birds.zip": zipped(dict.fromkeys(names, PHOTO))} | {f"birds/{name}": PHOTO for name in names})
    for source in ("birds", "birds.zip"):
        found = classes_in(list_files([tmp_path / source]))
        assert found.labels == ("swan", "=goose", "swan")
        assert [photo.split for photo in found.photos] == ["test", "train", "train"]
        assert faults(found) == [("stray.jpg", None)]
    assert classes_csv(found.photos, found.labels).splitlines()[2] == "train/=goose/1.jpg,'=goose"
    assert classes_in(list_files(sorted((tmp_path / "birds/train").iterdir()))).labels == ("=goose", "swan")
