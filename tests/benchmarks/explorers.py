"""Each explorer's redraw, against the same figure rebuilt by `ipywidgets.interact`.

Both sides run in an IPython shell, from a change of a widget's value to a finished PNG, with the
statistics included and no values visited twice. Times are CPU time. The peer is what a notebook
usually does: a new pyplot figure, shown by the inline backend at its default 100 dpi, where ours
has 150.
"""

import contextlib
import gc
import io
import sys
import time

import matplotlib.pyplot as plt
import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.pylabtools import select_figure_formats
from ipywidgets import interact

from abkit import explorers
from abkit.explorers import canvas, live

MOVES = 24


def moves(explorer):
    """Changes of one control at a time, often to an end, that never come back to any values."""
    rng, values = np.random.default_rng(1), explorer.values()
    seen = [values]
    while len(seen) <= MOVES:
        name = str(rng.choice(list(values)))
        stops = explorer.controls[name].stops
        moved = values | {name: stops[rng.choice([0, -1, rng.integers(len(stops))])]}
        if moved not in seen:
            seen.append(values := moved)
            yield name, moved[name]


def milliseconds(widget, value):
    start = time.process_time()
    widget.value = value
    return 1000 * (time.process_time() - start)


def kept(explorer):
    panel = live.panel(explorer.controls, explorer.values(), explorer.render, explorer.alt)
    return dict(zip(explorer.controls, panel.children[1].children, strict=True))


def rebuilt(explorer, shell, shown):
    def rebuild(**values):
        with plt.style.context([*canvas.STYLE, {"figure.dpi": 100}]):
            figure = plt.figure()
            draw = canvas.compose(explorer.title, explorer.drawing, figure)
            print(draw(**values))
            for artist in figure.findobj(lambda artist: artist.get_animated()):
                artist.set_animated(False)
            shown.append(len(shell.display_formatter.format(figure)[0]["image/png"]))
            plt.close(figure)

    inputs = {name: live.input_for(each, each.start) for name, each in explorer.controls.items()}
    interact(rebuild, **inputs)
    return inputs


def main():
    plt.switch_backend("agg")
    shell = InteractiveShell.instance()
    select_figure_formats(shell, {"png"})
    print(f"{'explorer':<14}{'median ms':>10}{'worst ms':>10}{'interact ms':>13}{'ratio':>7}")
    for name, explorer in explorers.ALL.items():
        shown = []
        with contextlib.redirect_stdout(io.StringIO()):
            sides = kept(explorer), rebuilt(explorer, shell, shown)
            ours, peer = (
                [milliseconds(inputs[control], value) for control, value in moves(explorer)]
                for inputs in sides
            )
        assert len(shown) >= MOVES, "interact swallowed an error"
        fast, slow = np.median(ours), np.median(peer)
        print(f"{name:<14}{fast:>10.1f}{max(ours):>10.1f}{slow:>13.1f}{slow / fast:>7.1f}")

    blocks = []
    for _ in range(2):
        start = time.perf_counter()
        sizes = [
            len(explorer.render(**values).image)
            for explorer in explorers.ALL.values()
            for values in explorer.site_values()
        ]
        seconds = time.perf_counter() - start
        gc.collect()
        blocks.append(sys.getallocatedblocks())
    print(f"\nThe site's {len(sizes):,} frames: {seconds:.1f} s and {sum(sizes) / 1e6:.1f} MB")
    print(
        f"Drawing them again changed Python's allocated blocks by {blocks[1] / blocks[0] - 1:+.3%}"
    )


if __name__ == "__main__":
    main()
