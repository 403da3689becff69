"""Small photos and label files, written the way their tools write them."""

import io
import json
import zipfile

import numpy as np
from PIL import Image
from scipy.io import savemat

WIDTH, HEIGHT = 120, 80
BOX = (10, 20, 40, 50)
TRIANGLE = [[10, 20], [40, 20], [25, 50]]


def pixels(box=BOX, size=(WIDTH, HEIGHT)):
    """A red block on pale grey."""
    picture = np.full((size[1], size[0], 3), 220, np.uint8)
    picture[box[1] : box[3], box[0] : box[2]] = 200, 30, 30
    return picture


def encoded(image=None, kind="JPEG", **options):
    out = io.BytesIO()
    (image or Image.fromarray(pixels())).save(out, kind, **options)
    return out.getvalue()


PHOTO = encoded()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def as_bytes(content):
    content = json.dumps(content) if isinstance(content, dict | list) else content
    return content.encode() if isinstance(content, str) else content


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return out.getvalue()


def boxes(dataset):
    return {
        photo.file_name: [(item.label, *(round(value) for value in item.box)) for item in photo.objects]
        for photo in dataset.photos
    }


def faults(dataset):
    return [(problem.file, problem.line) for problem in dataset.problems]


def notes(dataset):
    return " ".join(problem.message for problem in dataset.problems)


def coco(name="a.jpg", size=(WIDTH, HEIGHT), **fields):
    return {
        "images": [{"id": 7, "file_name": name, "width": size[0], "height": size[1]}],
        "annotations": [{"id": 1, "image_id": 7, "category_id": 3, "bbox": [10, 20, 30, 30]} | fields],
        "categories": [{"id": 3, "name": "swan"}],
    }


def one_based(box):
    return box[0] + 1, box[1] + 1, box[2], box[3]


def voc(*corners, name="a.jpg", size=(WIDTH, HEIGHT), extra=""):
    objects = "".join(
        f"\n<object><name>swan</name>{extra}<bndbox><xmin>{x0}</xmin><ymin>{y0}</ymin><xmax>{x1}</xmax><ymax>{y1}</ymax>"
        "</bndbox></object>"
        for x0, y0, x1, y1 in corners or [one_based(BOX)]
    )
    sides = f"<size><width>{size[0]}</width><height>{size[1]}</height></size>"
    return f"<annotation><filename>{name}</filename>{sides}{objects}</annotation>"


def labelme(*shapes):
    shapes = shapes or [{"points": [[10, 20], [40, 50]], "shape_type": "rectangle"}]
    shapes = [{"label": "swan"} | shape for shape in shapes]
    return {"imagePath": "a.jpg", "imageWidth": WIDTH, "imageHeight": HEIGHT, "imageData": None, "shapes": shapes}


def cvat(shape='<box label="swan" xtl="10" ytl="20" xbr="40" ybr="50"/>'):
    return f'<annotations><image id="0" name="a.jpg" width="120" height="80">\n{shape}</image></annotations>'


def via(**shape):
    shape = shape or {"name": "rect", "x": 10, "y": 20, "width": 30, "height": 30}
    region = {"shape_attributes": shape, "region_attributes": {"animal": "swan"}}
    return {"a.jpg123": {"filename": "a.jpg", "size": 123, "regions": [region]}}


def label_studio(**value):
    value = {"x": 100 / 12, "y": 25, "width": 25, "height": 37.5, "rectanglelabels": ["swan"]} | value
    result = {"type": "rectanglelabels", "original_width": WIDTH, "original_height": HEIGHT, "value": value}
    return [{"id": 1, "data": {"image": "a.jpg"}, "annotations": [{"result": [result]}]}]


def caltech(**options):
    out = io.BytesIO()
    contour = (np.array(TRIANGLE, float) - (10, 20)).T
    savemat(out, {"box_coord": np.array([[20, 50, 10, 40]], np.uint16), "obj_contour": contour}, **options)
    return out.getvalue()[:19].ljust(116) + out.getvalue()[116:]  # without the date, so that every run is alike


YOLO_ROW = "0 0.208333 0.4375 0.25 0.375"
TABLE = "filename,width,height,class,xmin,ymin,xmax,ymax\na.jpg,120,80,swan,10,20,40,50\n"
# The same swan on a.jpg, in every format.
EXPORTS = {
    "coco": {"labels.json": coco(segmentation=[np.ravel(TRIANGLE).tolist()])},
    "voc": {"a.xml": voc()},
    "darknet": {"a.txt": YOLO_ROW, "obj.names": "swan\n"},
    "ultralytics": {"labels/a.txt": YOLO_ROW, "data.yaml": "train: images\nnames:\n  0: swan\n"},
    "labelme": {"a.json": labelme()},
    "cvat": {"annotations.xml": cvat()},
    "via": {"via.json": via()},
    "via project": {"project.json": {"_via_settings": {}, "_via_img_metadata": via()}},
    "via csv": {
        "via.csv": "filename,file_size,region_shape_attributes,region_attributes\n"
        'a.jpg,1,"{""name"":""rect"",""x"":10,""y"":20,""width"":30,""height"":30}","{""kind"":""swan""}"\n'
    },
    "label studio": {"export.json": label_studio()},
    "tensorflow": {"labels.csv": TABLE},
    "retinanet": {"retina.csv": "a.jpg,10,20,40,50,swan\n"},
    "open images": {"open.csv": "ImageID,LabelName,XMin,XMax,YMin,YMax,IsGroupOf\na.jpg,swan,0.0833,0.3333,.25,.625,0"},
    "ethz": {"a_swan.groundtruth": "10 20 40 50\n"},
    "caltech": {"swan/a.mat": caltech()},
}
