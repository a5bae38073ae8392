"""Sliders over a figure: drawn beforehand for the static site, or live in JupyterLab."""

import json
from base64 import b64encode
from collections.abc import Callable, Iterable
from html import escape
from io import BytesIO
from itertools import islice, product
from math import prod
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

__all__ = ["live_slider", "slider"]

MAX_FRAMES = 64
MAX_LIVE_VALUES = 1000
PIXELS = 760  # about the width of the site's text column
BYTES = 440_000  # for all frames together; base64 makes it 590 kB
LABELS = {"width": "width γ", "lam": "regularisation λ", "order": "order r"}

# A handler that finds its elements from ``this`` needs no ids, so a page can hold many sliders.
ON_INPUT = (
    "let frame=0;"
    "for(const input of this.querySelectorAll('input')){"
    "const texts=JSON.parse(input.dataset.texts),text=texts[input.value];"
    "input.previousSibling.lastChild.textContent=text;input.setAttribute('aria-valuetext',text);"
    "frame=frame*texts.length+input.valueAsNumber}"
    "this.querySelectorAll('img').forEach(function(image,i){image.hidden=i!=frame})"
)
# JupyterLab would take the arrow keys to move between cells.
ON_KEY = "if(/^(Arrow|Page|Home|End)/.test(event.key))event.stopPropagation()"


def slider(draw: Callable[..., Figure], alt: str, **values: Iterable[Any]) -> None:
    """Show ``draw(**one_value_each)`` under sliders that need neither a kernel nor a network.

    Each of the one or two keywords lists the values of an argument of ``draw``, which returns a
    matplotlib figure, as in ``slider(draw, "The fit.", width=[0.1, 0.2, 0.4])``. All combinations
    are drawn now: at most 64, and at most 600 kB, which is about 35 plain line plots. A slider
    starts at its middle value, which is also what a printed page shows. The keywords ``width``,
    ``lam`` and ``order`` are labelled γ, λ and r; any other is its own label. ``alt`` is plain
    text, and serves as both alt text and caption.
    """
    if not isinstance(alt, str) or not alt.strip():
        raise ValueError("alt must be a text that describes the figure.")
    if len(values) > 2:
        raise ValueError(f"slider takes one or two parameters, got {', '.join(values)}.")
    options = _options(values, MAX_FRAMES)
    shape = [len(listed) for listed in options.values()]
    if prod(shape) > MAX_FRAMES:
        raise ValueError(
            f"{' and '.join(options)} make {prod(shape)} frames, but the limit is {MAX_FRAMES}. "
            "List fewer values, or use live_slider."
        )

    first = np.ravel_multi_index([size // 2 for size in shape], shape)
    frames = [
        _render(draw, dict(zip(options, chosen, strict=True)))
        for chosen in product(*options.values())
    ]
    images = "".join(
        f'<img alt="{escape(alt)}" style="max-width:100%"{"" if i == first else " hidden"} '
        f'src="data:image/webp;base64,{b64encode(data).decode()}">'
        for i, data in enumerate(_compress(frames))
    )
    inputs = "".join(_range_input(name, _texts(listed)) for name, listed in options.items())
    html = (
        '<div class="lssvm-slider tex2jax_ignore mathjax_ignore" '
        f'style="max-width:{PIXELS}px;break-inside:avoid" '
        f'oninput="{ON_INPUT}" onkeydown="{ON_KEY}">'
        f'{images}{inputs}<p style="font-size:.9em;margin:.4em 0">{escape(alt)}</p></div>'
    )
    display({"text/html": html, "text/plain": f"Slider: {alt}"}, raw=True)


def live_slider(draw: Callable[..., Figure], **values: Iterable[Any]) -> None:
    """Show ``draw(**one_value_each)`` under ipywidgets sliders, and redraw it when one moves.

    The arguments are those of :func:`slider`, but a parameter may list up to 1000 values. It
    needs a running kernel, so tag its cell ``remove-cell`` and ``skip-execution`` in the book.
    """
    import ipywidgets  # slow to load, and the static site never needs it

    sliders = {
        name: ipywidgets.SelectionSlider(
            options=list(zip(_texts(listed), listed, strict=True)),
            index=len(listed) // 2,
            description=LABELS.get(name, name),
            continuous_update=False,
            style={"description_width": "9em"},
            layout={"width": "100%", "max_width": f"{PIXELS}px"},
        )
        for name, listed in _options(values, MAX_LIVE_VALUES).items()
    }
    image = ipywidgets.Image(format="png", layout={"max_width": f"min(100%, {PIXELS}px)"})

    def redraw(_change: object = None) -> None:
        frame = _render(draw, {name: widget.value for name, widget in sliders.items()})
        image.value = _encode(frame, "png")

    redraw()
    for widget in sliders.values():
        widget.observe(redraw, "index")
    display(ipywidgets.VBox([image, *sliders.values()]))


def _options(values: dict[str, Iterable[Any]], most: int) -> dict[str, list[Any]]:
    if not values:
        raise ValueError("Give a parameter and its values, such as width=[0.1, 0.2].")
    options = {}
    for name, given in values.items():
        if isinstance(given, str) or not np.iterable(given):
            raise TypeError(f"{name} must list the values of its slider, got {given!r}.")
        options[name] = list(islice(given, most + 1))
        if not 1 <= len(options[name]) <= most:
            raise ValueError(f"{name} must list from 1 to {most} values.")
    return options


def _texts(values: list[Any]) -> list[str]:
    """Write numbers with three digits, or as many as it takes to tell them apart."""
    for digits in range(3, 18):
        texts = [
            f"{v:.{digits}g}" if isinstance(v, float | np.floating) else str(v) for v in values
        ]
        if len(set(texts)) == len(set(map(str, values))):
            break
    return texts


def _range_input(name: str, texts: list[str]) -> str:
    label, start = escape(LABELS.get(name, name)), len(texts) // 2
    return (
        '<label style="display:flex;flex-wrap:wrap;align-items:center;margin:.3em 0">'
        f'<span style="flex:0 0 15em">{label} = <b>{escape(texts[start])}</b></span>'
        f'<input type="range" min="0" max="{len(texts) - 1}" value="{start}" autocomplete="off" '
        f'aria-label="{label}" aria-valuetext="{escape(texts[start])}" '
        f'data-texts="{escape(json.dumps(texts))}" style="flex:1 1 12em;height:1.6em"></label>'
    )


def _render(draw: Callable[..., Figure], arguments: dict[str, Any]) -> Image.Image:
    figure = draw(**arguments)
    if not isinstance(figure, Figure):
        raise TypeError(f"draw must return a matplotlib figure, got {type(figure).__name__}.")
    plt.close(figure)  # or the notebook would show it as well
    canvas = FigureCanvasAgg(figure)
    figure.set_dpi(PIXELS / figure.get_figwidth())
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def _compress(frames: list[Image.Image]) -> list[bytes]:
    """Encode the frames with as many shades of red, green and blue as fit into ``BYTES``."""
    for shades in (32, 16, 8):
        # One fixed table keeps white white, and no colour flickers from frame to frame.
        table = (np.linspace(0, shades - 1, 256).round() * 255 / (shades - 1)).round()
        rounded = (frame.point(3 * table.astype(int).tolist()) for frame in frames)
        encoded = [_encode(frame, "webp", lossless=True, quality=25, method=2) for frame in rounded]
        if sum(map(len, encoded)) <= BYTES:
            return encoded
    raise ValueError(
        f"The {len(frames)} frames of draw take over 600 kB. "
        "List fewer values, simplify the figure, or use live_slider."
    )


def _encode(frame: Image.Image, kind: str, **settings: Any) -> bytes:
    buffer = BytesIO()
    frame.save(buffer, kind, **settings)
    return buffer.getvalue()
