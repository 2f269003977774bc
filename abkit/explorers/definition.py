"""What an explorer is: controls and a drawing. Nothing here draws until it is asked to."""

from __future__ import annotations

import base64
import html
import itertools
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from abkit.explorers.frames import (
    DARK_THEME,
    HEIGHT,
    INVERTED,
    WIDTH,
    Control,
    Draw,
    Drawing,
    Frame,
    Value,
)

if TYPE_CHECKING:
    from abkit.explorers.canvas import Canvas

__all__ = ["HEIGHT", "WIDTH", "Control", "Draw", "Explorer", "Frame", "View", "explorer"]


@dataclass(frozen=True, eq=False)
class Explorer:
    """An explorer's definition. Call it, with any opening values, to show it in a notebook.

    `drawing` sets up a figure once and returns a function that takes a value for each control,
    updates the artists marked `animated`, and returns the sentence. `site_stops` names the controls
    that a static page keeps, and the few stops that it keeps of each. If an axis moves,
    `rescaled_by` has values that lead to its other scales, which are then drawn in advance.
    """

    name: str
    title: str
    alt: str
    controls: Mapping[str, Control]
    site_stops: Mapping[str, Sequence[Value]]
    drawing: Drawing
    rescaled_by: Sequence[Mapping[str, Value]] = ()

    def __call__(self, **values: Value) -> View:
        return View(self, self.values(**values))

    def __repr__(self) -> str:
        return f"<explorer: show it with explorers.{self.name}()>"

    def values(self, **changes: Value) -> dict[str, Value]:
        """The opening value of every control, with `changes`, each of which must be a stop."""
        values = {name: control.start for name, control in self.controls.items()}
        for name, value in changes.items():
            if name not in values:
                raise TypeError(f"{self.name} has no control {name!r}, only {', '.join(values)}")
            stops = self.controls[name].stops
            if value not in stops:
                raise ValueError(f"{name} must be one of {list(stops)}, not {value!r}")
            values[name] = stops[stops.index(value)]
        return values

    @property
    def site(self) -> dict[str, Sequence[Value]]:
        """The stops of each of a static page's sliders. An opening value replaces its nearest."""
        sliders: dict[str, Sequence[Value]] = {}
        for name, kept in self.site_stops.items():
            stops = self.controls[name].stops
            start = stops.index(self.controls[name].start)
            places = [stops.index(self.values(**{name: stop})[name]) for stop in kept]
            _, *others = sorted(places, key=lambda place: abs(place - start))
            sliders[name] = [stops[place] for place in sorted([start, *others])]
        return sliders

    def site_values(self) -> list[dict[str, Value]]:
        """Every combination of the `site` stops, with the last slider changing fastest."""
        combinations = itertools.product(*self.site.values())
        return [dict(zip(self.site_stops, stops, strict=True)) for stops in combinations]

    def render(self, **values: Value) -> Frame:
        """The picture and the sentence at these values, and the opening ones for the rest."""
        return self._canvas.render(self.values(**values))

    @cached_property
    def _canvas(self) -> Canvas:
        # One figure serves every view, so running a cell again adds none.
        from abkit.explorers.canvas import Canvas

        return Canvas(self.title, self.drawing, [self.values(**v) for v in self.rescaled_by])


@dataclass(frozen=True, repr=False)
class View:
    """An explorer at its opening values. It shows itself as a cell's last value.

    The environment variable ABKIT_EXPLORERS says how: "live" (the default), "still" or "off".
    """

    explorer: Explorer
    values: Mapping[str, Value]

    def __repr__(self) -> str:
        return f"Explorer: {self.explorer.title}. Run this cell in JupyterLab to use it."

    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        mode = os.environ.get("ABKIT_EXPLORERS") or "live"
        if mode not in ("live", "still", "off"):
            raise ValueError(f"ABKIT_EXPLORERS must be live, still or off, not {mode!r}")
        if mode == "off":
            return {"text/plain": repr(self)}

        frame = self.explorer.render(**self.values)
        png = base64.b64encode(frame.image).decode()
        before = caption = ""
        if mode == "live":
            from abkit.explorers import live

            shown = self.explorer
            before = live.show(live.panel(shown.controls, self.values, shown.render, shown.alt))
            caption = " <em>Run this cell to use the sliders.</em>"
        return {
            "text/plain": frame.sentence,
            "image/png": png,
            "text/html": (
                f'{before}<figure class="abkit-still" data-explorer="{self.explorer.name}">'
                f"<style>{DARK_THEME} .abkit-still img {{ {INVERTED} }}</style>"
                f'<img src="data:image/png;base64,{png}" alt="{html.escape(self.explorer.alt)}" '
                f'width="{WIDTH}" style="max-width: 100%">'
                f"<figcaption>{html.escape(frame.sentence)}{caption}</figcaption></figure>"
            ),
        }


def explorer(
    *,
    title: str,
    alt: str,
    site: Mapping[str, Sequence[Value]],
    rescaled_by: Sequence[Mapping[str, Value]] = (),
    **controls: Control,
) -> Callable[[Drawing], Explorer]:
    """Make a drawing into an explorer of the same name."""
    return lambda drawing: Explorer(
        drawing.__name__, title, alt, controls, site, drawing, rescaled_by
    )
