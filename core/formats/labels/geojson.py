"""GeoJSON in pixels, as QuPath exports it: one file a photo."""

from typing import Any

from ...data.dataset import ANY_CLASS
from .masks import union
from .records import UNNAMED, RawAnnotation, Reading, bounds, not_an_area, points, ring, text

_FOUND = ("detection", "cell", "PathDetectionObject", "PathCellObject")


def features_in(document: Any) -> list[Any] | None:
    """The features of a GeoJSON document, or None for any other."""
    if isinstance(document, dict) and document.get("type") == "FeatureCollection":
        return list(document["features"])
    features = document if isinstance(document, list) else [document]
    return features if any(isinstance(item, dict) and item.get("type") == "Feature" for item in features) else None


def read(reading: Reading, features: list[Any], stem: str) -> None:
    image, found = reading.add_image(stem=stem), []
    for count, feature in enumerate(features, 1):
        with reading.attempt(f"Feature {count}", image):
            properties = feature.get("properties") or {}
            kind = properties.get("objectType") or properties.get("object_type") or feature.get("id")
            found.append((kind in _FOUND, _annotation(feature["geometry"], properties)))
    cells = [raw.box for is_cell, raw in found if is_cell]
    for is_cell, raw in found:
        # Cells are detected inside an annotation, which is then a region and no object.
        if raw.label == "Region*" or (not is_cell and any(_holds(raw.box, box) for box in cells)):
            reading.guess("Annotations that are regions, or that hold detections, are no objects and are left out.")
        else:
            image.annotations.append(raw)


def _holds(outer: tuple[float, ...], inner: tuple[float, ...]) -> bool:
    return outer[0] <= inner[0] and outer[1] <= inner[1] and inner[2] <= outer[2] and inner[3] <= outer[3]


def _annotation(geometry: dict[str, Any], properties: dict[str, Any]) -> RawAnnotation:
    if geometry["type"] not in ("Polygon", "MultiPolygon"):
        raise not_an_area(geometry["type"])
    polygons = [geometry["coordinates"]] if geometry["type"] == "Polygon" else geometry["coordinates"]
    pieces = [[found for curve in polygon for found in ring(points([xy[:2] for xy in curve]))] for polygon in polygons]
    rings, label = union(pieces), _label(properties)
    ignore, name = label == "Ignore*", text(properties.get("name"))
    label = ANY_CLASS if ignore else label
    return RawAnnotation(label or UNNAMED, bounds(*rings), rings, ignore, unnamed=not label, name=name)


def _label(properties: dict[str, Any]) -> str:
    value = properties.get("classification") or properties.get("class") or properties.get("label")
    if isinstance(value, dict):
        return text(value.get("name")) or ": ".join(map(text, value.get("names") or ()))
    return text(value)
