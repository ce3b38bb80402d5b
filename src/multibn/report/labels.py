"""Users' names as they appear in drawings."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from multibn.names import xml_text

FONT = "DejaVu Sans"  # It ships with matplotlib, so labels measure the same everywhere.
FONT_SIZE = 10
LONGEST_LABEL = 40


def label(name: str, longest: int = LONGEST_LABEL) -> str:
    """The name on one line. A long one keeps both ends, which is where names tend to differ."""
    text = " ".join(xml_text(name).split())
    if len(text) <= longest:
        return text
    return f"{text[: longest // 2]}…{text[1 - longest // 2 :]}"


@cache
def text_width(text: str) -> float:
    """The width in points at `FONT_SIZE`."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font = FontProperties(family=FONT, size=FONT_SIZE)
    with any_script():
        return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


@contextmanager
def any_script() -> Iterator[None]:
    """Silence warnings of missing glyphs, since the viewer's fonts draw the text of an SVG."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield
