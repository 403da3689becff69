"""Caltech-101's `annotation_0001.mat`: a box and an outline for `image_0001.jpg`, in a folder named for the class."""

import numpy as np

from ..documents import Unreadable, read_bytes
from .matlab import read_matrices
from .records import RawAnnotation, Reading, number, points, ring

# The classes whose folder of annotations is not named like their folder of photos.
_RENAMED = {"Airplanes_Side_2": "airplanes", "Faces_2": "Faces", "Faces_3": "Faces_easy", "Motorbikes_16": "Motorbikes"}


def read(reading: Reading) -> None:
    file = reading.file
    variables = read_matrices(read_bytes(file.path), ("box_coord", "obj_contour"))
    if "box_coord" not in variables:
        raise Unreadable("The MATLAB file has no box_coord, so it is no Caltech annotation.")
    label = _RENAMED.get(file.place[-1], file.place[-1])
    image = reading.add_image(stem=file.stem.replace("annotation", "image", 1), folder=label)
    with reading.attempt("The object", image):
        top, bottom, left, right = map(number, variables["box_coord"].ravel().tolist())
        contour = variables.get("obj_contour", np.empty(0))
        outline = ring(points(contour.T.tolist()) + (left, top)) if contour.size else ()
        image.annotations.append(RawAnnotation(label, (left, top, right, bottom), outline))
