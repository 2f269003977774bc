"""Draws an explorer: the fixed parts once, then only what moves, over a copy of them."""

import gc
import io
import itertools
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import Image

from abkit.explorers.frames import HEIGHT, WIDTH, Draw, Drawing, Frame, Value
from abkit.explorers.parts import BLUE, GREEN, INK, ORANGE, RED, SKY

DPI = 150
_KEPT_SCALES = 6  # each is a picture of 2 MB

# "default" comes first so that a reader's own settings do not reach an explorer.
STYLE: list[str | dict[str, Any]] = [
    "default",
    {
        "figure.figsize": (WIDTH / 100, HEIGHT / 100),
        "figure.dpi": DPI,
        "figure.constrained_layout.use": True,
        "figure.constrained_layout.h_pad": 0.06,
        "figure.constrained_layout.w_pad": 0.1,
        "figure.titlesize": 11.5,
        "figure.titleweight": "bold",
        "font.size": 9,
        "text.color": INK,
        "axes.titlesize": 9.5,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "grid.color": "#f0f0f0",
        "legend.frameon": False,
        "legend.columnspacing": 1.4,
        "legend.handletextpad": 0.5,
        "legend.borderpad": 0,
        "lines.linewidth": 2,
        "lines.markersize": 7,
    },
]


def _palette() -> Image.Image:
    """Our colours fading to white and into one another, as they do at the edge of a line.

    A fixed palette keeps white exactly white, and a colour the same from frame to frame.
    """
    hues = [BLUE, SKY, ORANGE, RED, GREEN]
    fades = [("white", "black", 18), *(("white", hue, 8) for hue in hues)]
    fades += [(*pair, 4) for pair in itertools.combinations([INK, *hues], 2)]
    colours = np.concatenate([np.linspace(to_rgb(a), to_rgb(b), n) for a, b, n in fades])
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.unique(np.rint(255 * colours).astype(np.uint8), axis=0).tobytes())
    return palette


PALETTE = _palette()


def compose(title: str, drawing: Drawing, figure: Figure) -> Draw:
    """Put an explorer's title, drawing and legend on an empty figure."""
    figure.suptitle(title, x=0.013, ha="left")
    draw = drawing(figure)
    figure.legend(loc="outside lower center", ncols=5)
    return draw


def _pin_label(axis: Axis) -> None:
    """Keep a moving axis's label where its first ticks put it, so those must be its widest.

    Otherwise the label jumps about, and each frame measures the ticks again to place it.
    """
    axis.get_tightbbox()  # which places the label
    axis.set_label_coords(*axis.label.get_position(), axis.label.get_transform())


class Canvas:
    """A figure that is kept between frames, and is unknown to pyplot.

    An axis is the slowest thing to draw, so one that moves is drawn only once at each scale.
    """

    def __init__(
        self, title: str, drawing: Drawing, rescaled_by: Iterable[Mapping[str, Value]]
    ) -> None:
        with style.context(STYLE):
            self.figure = Figure()
            self._agg = FigureCanvasAgg(self.figure)
            self._draw = compose(title, drawing, self.figure)
            moving = sorted(self.figure.findobj(Artist.get_animated), key=Artist.get_zorder)
            self._axes = [artist for artist in moving if isinstance(artist, Axis)]
            self._moving = [artist for artist in moving if artist not in self._axes]
            self._agg.draw()
            for axis in self._axes:
                _pin_label(axis)
        self._fixed = self._agg.copy_from_bbox(self.figure.bbox)
        self._background = lru_cache(_KEPT_SCALES)(self._with_axes)
        for values in rescaled_by:
            self.render(values)
        gc.collect()  # setting up makes a full collection due, which would otherwise stall a frame

    def _with_axes(self, *scales: tuple[float, ...]) -> Any:
        self._agg.restore_region(self._fixed)
        for axis in self._axes:
            self.figure.draw_artist(axis)
        return self._agg.copy_from_bbox(self.figure.bbox)

    def render(self, values: Mapping[str, Value]) -> Frame:
        sentence = self._draw(**values)
        scales = ((*axis.get_view_interval(), *axis.get_ticklocs()) for axis in self._axes)
        self._agg.restore_region(self._background(*scales))
        for artist in self._moving:
            self.figure.draw_artist(artist)
        pixels = Image.frombuffer("RGBA", self._agg.get_width_height(), self._agg.buffer_rgba())
        png = io.BytesIO()
        indexed = pixels.convert("RGB").quantize(palette=PALETTE, dither=Image.Dither.NONE)
        indexed.save(png, "png", compress_level=4)
        return Frame(png.getvalue(), sentence)
