"""How a table lies in its file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    """Each field is a keyword of `read`. Without `skip_rows`, the header is searched for."""

    encoding: str = "UTF-8"
    sheet: str | None = None
    skip_rows: int | None = None
    header: bool = True
    transpose: bool = False
    layer: str | None = None


def default_names(count: int) -> list[str]:
    return [f"V{number}" for number in range(1, count + 1)]
