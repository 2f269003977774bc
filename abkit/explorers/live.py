"""An explorer as widgets in a notebook."""

import html
from collections.abc import Mapping

import ipywidgets as widgets
from traitlets import Unicode

from abkit.explorers.definition import HEIGHT, WIDTH, Control, Explorer, Frame, Value

# In a dark theme the picture's lightness is inverted and its hues are kept.
CSS = f"""<style>
.abkit-explorer {{ width: 100%; max-width: {WIDTH}px; }}
.abkit-explorer img {{ width: 100%; margin: 6px 0; aspect-ratio: {WIDTH} / {HEIGHT}; }}
[data-jp-theme-light="false"] .abkit-explorer img {{ filter: invert(93.3%) hue-rotate(180deg); }}
.abkit-explorer .widget-readout {{ flex: none; width: 82px; margin: 0 0 0 7px; text-align: left; }}
.abkit-explorer .abkit-sentence .widget-html-content {{
  font-size: var(--jp-content-font-size1); line-height: 1.5; min-height: 4.5em;
}}
</style>"""


class Picture(widgets.Image):
    """An image that a screen reader can name.

    The image widget has no alt attribute, so its tooltip does that job, and the front end sets a
    tooltip only on a widget whose description is empty.
    """

    description = Unicode().tag(sync=True)


def input_for(control: Control, value: Value) -> widgets.ValueWidget:
    """The slider or menu for a control."""
    kind = widgets.Dropdown if isinstance(value, str) else widgets.SelectionSlider
    return kind(
        options=[(control.text(stop), stop) for stop in control.stops],
        value=value,
        description=control.label,
        style={"description_width": "145px"},
        layout={"width": "auto"},
    )


def panel(explorer: Explorer, values: Mapping[str, Value], opening: Frame) -> widgets.VBox:
    """The controls, the picture and the sentence, wired together."""
    inputs = {name: input_for(explorer.controls[name], value) for name, value in values.items()}
    picture = Picture(value=opening.image, tooltip=explorer.alt)
    sentence = widgets.HTML(html.escape(opening.sentence)).add_class("abkit-sentence")

    # The browser sends a control's next value only once the kernel is idle again, and then only the
    # newest. Drawing inside the handler is therefore what prevents a backlog: a thread or a timer
    # would report idle early and let every value through.
    def redraw(_: object) -> None:
        frame = explorer.render(**{name: widget.value for name, widget in inputs.items()})
        picture.value, sentence.value = frame.image, html.escape(frame.sentence)

    for widget in inputs.values():
        widget.observe(redraw, "value")
    columns = "repeat(auto-fill, minmax(min(350px, 100%), 1fr))"
    grid = widgets.GridBox(
        list(inputs.values()), layout={"grid_template_columns": columns, "grid_gap": "0 12px"}
    )
    css = widgets.HTML(CSS, layout={"display": "none"})
    return widgets.VBox([css, grid, picture, sentence]).add_class("abkit-explorer")
