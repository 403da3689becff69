"""What the editor asks of the server besides storing: outlines, and a sharper picture of what it has zoomed to."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

import numpy as np

from core.base.digest import digest
from core.base.errors import ShapewrightError
from core.data.dataset import Photo
from core.data.images import BadPhoto
from core.data.packing import packed, unpacked
from core.figures.drawing import jpeg_uri
from core.geometry.boxes import clipped, sizes
from core.labelling import close_ups
from core.labelling.outlining import Question, answer
from core.labelling.suggestions import Learnt

from .. import state

_PATIENCE = 0.6  # seconds; a slower answer comes with a later redraw, so that the edit is confirmed meanwhile
_CLOSE_UP = 1400  # pixels

# All sessions share one worker. It is not that of the proposals, so that no answer waits for a training.
_worker = ThreadPoolExecutor(1, "shapewright-outlines")


class Answers:
    """One session's answers. The browser repeats each question until it has the answer, so none can be lost."""

    def __init__(self) -> None:
        self._answers: dict[str, Future[Any]] = {}
        self._opening: Future[Any] | None = None
        self._opened = "", False

    def prepare(self, photo: Photo, neural: bool) -> None:
        """Decode the photo and load the compiled code, or SAM, while the first box is still being drawn."""
        if self._opened != (photo.content_digest, neural):
            if self._opening:
                self._opening.cancel()
            self._opened = photo.content_digest, neural
            whole = Question(photo, "", np.array([0.0, 0, photo.width, photo.height]))
            self._opening = _worker.submit(answer, whole, neural=neural)

    def to(
        self, asked: list[dict[str, Any]], photo: Photo, learnt: Learnt, neural: bool
    ) -> tuple[dict[str, Any], Future[Any] | None]:
        """The answers that are ready, by their questions' ids, and the work to wait for."""
        for id in self._answers.keys() - {one["id"] for one in asked}:
            self._answers.pop(id).cancel()
        for one in asked:
            if one["id"] not in self._answers:
                box, clicks = np.array(one["box"], float), list(np.array(one["clicks"], float))
                question = Question(photo, one["label"], box, unpacked(one["outline"]), clicks)
                self._answers[one["id"]] = _worker.submit(answer, question, *learnt, neural=neural)
        waiting = wait(self._answers.values(), _PATIENCE).not_done
        ready = {id: _reply(work) for id, work in self._answers.items() if work not in waiting}
        return ready, next((work for work in self._answers.values() if work in waiting), None)


def _reply(work: Future[Any]) -> dict[str, str]:
    try:
        return {"outline": packed(work.result())}
    except ShapewrightError as error:
        return {"outline": "", "problem": str(error)}


def close_up(photo: Photo, view: list[float]) -> dict[str, Any] | None:
    """The part of the photo that is in view, from its own pixels."""
    box = clipped(np.concatenate([np.floor(view[:2]), np.ceil(view[2:])]), photo.width, photo.height)
    width, height = np.ceil(sizes(box) * min(_CLOSE_UP / max(*sizes(box), 1), 1)).astype(int).tolist()

    def picture() -> str:
        return jpeg_uri(close_ups.opened(photo).cut(box, (width, height)), _CLOSE_UP)

    with suppress(BadPhoto):
        if width > 0 and height > 0:
            key = digest("close-up", photo.content_digest, box)
            return {"box": box.tolist(), "picture": state.memory().fetch(key, str, picture)}
    return None
