"""A drawn photo whose outlines are known: a red disc with a blue tab on its right and a hole in it, and a loose dot."""

import cv2
import numpy as np

from core.geometry.polylines import fill_rings

SIZE = 320, 240


def circle(x, y, radius, count=48):
    turn = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.column_stack([x + radius * np.cos(turn), y + radius * np.sin(turn)]).round(2)


DISC, HOLE, DOT = circle(120, 120, 70), circle(95, 120, 16, 12), circle(215, 65, 10, 12)
TAB = np.array([[180, 100], [230, 100], [230, 140], [180, 140]], float)


def mask(*rings):
    return fill_rings(rings, *SIZE)


def agreement(rings, wanted):
    return (mask(*rings) & wanted).sum() / (mask(*rings) | wanted).sum()


def badge(scale=1):
    pixels = np.full((*SIZE[::-1], 3), (205, 210, 200), np.uint8)
    pixels[mask(TAB)] = 40, 70, 190
    pixels[mask(DISC, HOLE, DOT)] = 190, 50, 40
    pixels = cv2.resize(pixels, None, fx=scale, fy=scale)
    return cv2.add(pixels, np.random.default_rng(0).integers(0, 8, pixels.shape, np.uint8))
