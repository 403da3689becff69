import pytest

from tests.inputs.making import PHOTO, TABLE, boxes, faults

HEADER = "filename,class,xmin,ymin,xmax,ymax"


@pytest.mark.parametrize(
    "text",
    [
        "filename;class;xmin;ymin;xmax;ymax\r\na.jpg;swan;10,5;20;40;50\r\n",
        "\ufeffsep=;\nfilename;class;xmin;ymin;xmax;ymax\na.jpg;swan;10,5;20,0;40,0;50,0",
        f'{HEADER}\na.jpg,swan,"10,5",20,40,50',
        "Y Max\tLABEL\tX_Max\tImage Name\ty-min\tx min (px)\n50\tswan\t40\ta.jpg\t20\t10.5",
        f"Swans, boxed in May,,,,\n\n,,,,,\n{HEADER}\n,,,,,\n a.jpg , swan , 10.5 , 20 , 40 , 50 \n\n",
        "image,label,x,y,width,height\na.jpg,swan,10.5,20,29.5,30",
        "image,label,x_center,y_center,w,h\na.jpg,swan,25.25,35,29.5,30",
        "file,class,x0,y0,x1,y1\na,swan,10.5,20,40,50",
    ],
)
def test_tables_as_people_save_them(load, text):
    dataset = load({"labels.csv": text})
    assert [(item.label, item.box) for item in dataset.photos[0].objects] == [("swan", (10.5, 20, 40, 50))]
    assert not dataset.problems


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (f'{HEADER}\na.jpg,swan,"10,500",20,40,50', 2, "thousands or decimals"),
        (f"{HEADER}\na.jpg,swan,10,5,20,40,50", 2, "more cells"),
        (f"{HEADER}\n\na.jpg,swan,10,,40,50", 3, "missing"),
        (f"{HEADER},xmin\na.jpg,swan,10,20,40,50,3", 1, "Two columns"),
        ("class,xmin,ymin,xmax,ymax\nswan,10,20,40,50", 1, "names the photo"),
        (f"{HEADER}\na.jpg,\u9ce5\u3001,10,20,40,50".encode("shift_jis"), None, "UTF-8"),
        (f"{HEADER}\na.jpg,swan,10,20,1.040,50".replace(",", ";"), 2, "thousands or decimals"),
        (HEADER, 1, "no rows"),
        ("", None, "empty"),
        ("a,b\n1,2", None, "columns of a box"),
    ],
)
def test_what_cannot_be_read_is_named(load, text, line, cause):
    dataset = load({"labels.csv": text})
    assert faults(dataset) == [("labels.csv", line)]
    assert cause in dataset.problems[0].message
    assert not dataset.photos[0].labelled


def test_other_cells_settle_what_a_comma_means(load):
    dataset = load({"t.csv": f'{HEADER}\na.jpg,swan,"10,500","20,25",40,50'})
    assert dataset.photos[0].objects[0].box == (10.5, 20.25, 40, 50)


def test_a_row_without_a_box_is_a_background_photo(load):
    dataset = load({"t.csv": TABLE + "b.jpg,120,80,,,,,\n", "b.jpg": PHOTO, "c.jpg": PHOTO})
    assert [(photo.labelled, len(photo.objects)) for photo in dataset.photos] == [(True, 1), (True, 0), (False, 0)]


def test_open_images_class_codes_take_their_names(load):
    table = "ImageID,LabelName,XMin,XMax,YMin,YMax,IsGroupOf\na,/m/0dftk,0,0.5,0,1,1"
    dataset = load({"boxes.csv": table, "class-descriptions-boxable.csv": "/m/01g317,Person\n/m/0dftk,Swan\n"})
    assert (boxes(dataset), dataset.problems) == ({"a": [("Swan", 0, 0, 60, 80)]}, ())
    assert dataset.photos[0].objects[0].ignore


def test_spellings_that_look_alike_are_one_class_and_near_ones_are_pointed_out(load):
    names = "cygne \u00e9", "cygne\u00a0e\u0301\0", "Cygne \u00e9"
    dataset = load({"t.csv": HEADER + "".join(f"\na.jpg,{name},10,20,40,50" for name in names)})
    assert dataset.labels == (names[2], names[0])
    assert "two classes" in dataset.problems[0].message
