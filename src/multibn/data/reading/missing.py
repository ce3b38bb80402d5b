"""The values that the user calls missing."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from multibn.arrays import Floats
from multibn.errors import Message, Option
from multibn.names import match_name
from multibn.tables.spelling import is_number, plain


class MissingValues:
    """What `--missing` says, and which of its values have been met.

    Attributes:
        in_columns: The values given as COLUMN=VALUE. Such a text is also missing as it stands.
        met: For each column that has been read, its labels that were missing.
    """

    def __init__(self, texts: Sequence[str], names: Collection[str]) -> None:
        self._everywhere = {form: text for text in texts for form in (text, plain(text))}
        self._by_column: dict[str, dict[str, str]] = {}
        self._unmet = dict.fromkeys(filter(None, texts))
        self.in_columns: dict[str, list[str]] = {}
        self.met: dict[str, set[str]] = {}
        folded = {name.casefold() for name in names}
        for text in texts:
            for at in (at for at, char in enumerate(text) if char == "="):
                if text[:at].strip().casefold() in folded:
                    name = match_name(text[:at], names, "--missing column")
                    self._add(name, text[at + 1 :].strip(), text)
                    break

    @property
    def is_declared(self) -> bool:
        return bool(self._everywhere or self._by_column)

    def adopt(self, everywhere: Sequence[str], in_columns: Mapping[str, Sequence[str]]) -> None:
        """Add those of training, which new rows need not have."""
        for text in everywhere:
            self._everywhere |= dict.fromkeys((text, plain(text)), text)
            self._unmet.pop(text, None)
        for name, values in in_columns.items():
            for value in values:
                self._add(name, value, "")

    def _add(self, name: str, value: str, text: str) -> None:
        self.in_columns.setdefault(name, []).append(value)
        self._by_column.setdefault(name, {}).update(dict.fromkeys((value, plain(value)), text))

    def among(self, name: str, labels: Collection[str]) -> set[str]:
        """Those of a column's labels that are missing."""
        found: set[str] = set()
        for declared in filter(None, (self._everywhere, self._by_column.get(name))):
            for label in declared.keys() & labels:
                self._unmet.pop(declared[label], None)
                found.add(label)
                self.met.setdefault(name, set()).add(label)
        return found

    def blank(self, name: str, numbers: Floats) -> None:
        """Turn a column's missing numbers into NaN."""
        for label in filter(is_number, [*self._everywhere, *self._by_column.get(name, ())]):
            if (equal := numbers == float(label)).any():
                numbers[equal] = np.nan
                self.among(name, [label])

    def unmet(self) -> Iterator[str]:
        for text in self._unmet:
            yield Message(
                f"no cell that was read matches {text!r}, which ",
                Option("missing"),
                " names: it takes one VALUE or COLUMN=VALUE at a time",
            )
