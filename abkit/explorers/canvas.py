"""Draws an explorer: the fixed parts once, then only what moves, over a copy of them."""

import io
from collections.abc import Mapping

from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from abkit.explorers.definition import HEIGHT, WIDTH, Draw, Explorer, Frame, Value
from abkit.explorers.parts import INK

DPI = 150

# "default" comes first so that a reader's own settings do not reach an explorer.
STYLE = [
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
        "grid.color": "#e8e8e8",
        "legend.frameon": False,
        "legend.columnspacing": 1.4,
        "legend.handletextpad": 0.5,
        "legend.borderpad": 0,
        "lines.linewidth": 2,
        "lines.markersize": 7,
    },
]


def compose(explorer: Explorer, figure: Figure) -> Draw:
    """Put the explorer's title, drawing and legend on an empty figure."""
    figure.suptitle(explorer.title, x=0.013, ha="left")
    draw = explorer.drawing(figure)
    figure.legend(loc="outside lower center", ncols=5)
    return draw


class Canvas:
    """A figure that is kept between frames, and is unknown to pyplot."""

    def __init__(self, explorer: Explorer) -> None:
        with style.context(STYLE):
            self.figure = Figure()
            self._agg = FigureCanvasAgg(self.figure)
            self._draw = compose(explorer, self.figure)
            moving = self.figure.findobj(Artist.get_animated)
            self._moving = sorted(moving, key=Artist.get_zorder)
            self._agg.draw()
        self._background = self._agg.copy_from_bbox(self.figure.bbox)

    def render(self, values: Mapping[str, Value]) -> Frame:
        sentence = self._draw(**values)
        self._agg.restore_region(self._background)
        for artist in self._moving:
            self.figure.draw_artist(artist)
        pixels = Image.frombuffer("RGBA", self._agg.get_width_height(), self._agg.buffer_rgba())
        png = io.BytesIO()
        pixels.quantize(method=Image.Quantize.FASTOCTREE).save(png, "png", compress_level=2)
        return Frame(png.getvalue(), sentence)
