"""Viewers of a server of our own, speaking to it as a browser does, but without drawing."""

import itertools
import random
import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

PATIENCE = 300  # seconds for one redraw
SIGN_IN = {"html", "heading", "text_input", "button", "empty"}  # the kinds of element before the gate


@dataclass
class Drawing:
    seconds: float = 0
    kinds: list[str] = field(default_factory=list)  # of the elements
    errors: list[str] = field(default_factory=list)
    sliders: list[tuple[Any, str]] = field(default_factory=list)  # those that call the server, with fragments
    sent: bytes = b""

    @property
    def queued(self) -> bool:
        """Whether the viewer was shown a place in a queue."""
        return b"in the queue" in self.sent


class Viewer:
    def __init__(self, socket: ClientConnection, page: str, query: str) -> None:
        self._socket = socket
        self._request = BackMsg()
        self._request.rerun_script.page_name = page
        self._request.rerun_script.query_string = query

    def redraw(self) -> Drawing:
        drawing, started = Drawing(), time.perf_counter()
        self._socket.send(self._request.SerializeToString())
        while True:
            data = self._socket.recv(PATIENCE, decode=False)
            drawing.sent += data
            message = ForwardMsg.FromString(data)
            if message.HasField("script_finished"):
                if message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                    drawing.seconds = time.perf_counter() - started
                    return drawing
            elif message.HasField("page_info_changed"):
                self._request.rerun_script.query_string = message.page_info_changed.query_string
            elif kind := message.delta.new_element.WhichOneof("type"):
                element = getattr(message.delta.new_element, kind)
                drawing.kinds.append(kind)
                if kind == "exception":
                    drawing.errors.append(f"{element.type}: {element.message}")
                if kind == "slider" and not (element.disabled or element.ignore_rerun):
                    drawing.sliders.append((element, message.delta.fragment_id))

    def move(self, slider: Any, fragment: str, rng: random.Random) -> Drawing:
        """To any of the slider's stops."""
        script = self._request.rerun_script
        script.fragment_id = fragment
        del script.widget_states.widgets[:]
        widget = script.widget_states.widgets.add(id=slider.id)
        last = round((slider.max - slider.min) / slider.step)
        stops = sorted(rng.randint(0, last) for _ in slider.default)
        if slider.options:
            widget.string_array_value.data[:] = [slider.options[stop] for stop in stops]
        else:
            widget.double_array_value.data[:] = [min(round(slider.min + s * slider.step, 8), slider.max) for s in stops]
        return self.redraw()


def look(url: str, page: str, query: str = "", headers: dict[str, str] | None = None) -> Drawing:
    """What a new visitor is sent."""
    with _connect(url, headers) as socket:
        return Viewer(socket, page, query).redraw()


def crowd(
    url: str,
    pages: Sequence[str],
    query: str,
    count: int,
    moves: int,
    pause: float,
    spared: Sequence[str] = (),
    *,
    only: Sequence[str] = (),
    until: Callable[[], bool] = lambda: True,
) -> dict[str, list[Drawing]]:
    """`count` viewers over `pages`, which may have queries. Each moves a random slider about every `pause` seconds.

    They make `moves` moves, and more `until` that says to stop. They leave alone the sliders whose keys are `spared`.
    If they move `only` some, the drawing with which they arrive is not reported.
    """
    drawings: dict[str, list[Drawing]] = {page: [] for page in pages}

    def wanted(slider: Any) -> bool:
        key = re.sub(r":\d+$", "", slider.id)  # A widget that replaces another is numbered.
        return key.endswith(tuple(only)) if only else not key.endswith(tuple(spared))

    def visit(number: int) -> None:
        rng, page = random.Random(number), pages[number % len(pages)]
        name, _, own = page.partition("?")
        time.sleep(rng.uniform(0, pause))
        with _connect(url) as socket:
            viewer = Viewer(socket, name, f"{query}&{own}")
            drawing = viewer.redraw()
            drawings[page] += [] if only else [drawing]
            sliders: list[tuple[Any, str]] = []
            for _ in itertools.takewhile(lambda made: made < moves or not until(), itertools.count()):
                time.sleep(rng.uniform(0.5, 1.5) * pause)
                sliders = [one for one in drawing.sliders if wanted(one[0])] or sliders
                drawing = viewer.move(*rng.choice(sliders), rng) if sliders else viewer.redraw()
                drawings[page].append(drawing)

    with ThreadPoolExecutor(count) as pool:
        list(pool.map(visit, range(count)))
    return drawings


def _connect(url: str, headers: dict[str, str] | None = None) -> Any:
    address = f"{url.replace('http', 'ws', 1)}/_stcore/stream"
    return connect(address, additional_headers=headers, max_size=None, proxy=None, ping_interval=None)
