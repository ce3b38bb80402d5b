"""Sources: the sets of rows on which a score is computed, each as a list of ascending spans."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from multibn.arrays import Ints
from multibn.data.dataset import Dataset

Source = list[tuple[int, int]]


def source_of(data: Dataset, contexts: Iterable[int]) -> Source:
    """The rows of ascending contexts, with neighbouring spans joined."""
    spans: Source = []
    offsets = data.offsets.tolist()
    for context in contexts:
        joined = spans and spans[-1][1] == offsets[context]
        spans.append((spans.pop()[0] if joined else offsets[context], offsets[context + 1]))
    return spans


def size_of(source: Source) -> int:
    return sum(stop - start for start, stop in source)


def regimes(data: Dataset, variable: int, contexts: Iterable[int]) -> list[tuple[int, ...]]:
    """Group the contexts that share a mechanism for the variable, as Cooper and Yoo's score does.

    Each soft intervention makes a group. Contexts with a hard intervention on it are left out.
    """
    name, groups = data.variables[variable], defaultdict(list)
    for context in contexts:
        label = data.contexts[context]
        if name not in data.targets[label]:
            groups[data.soft_targets[label].get(name)].append(context)
    return [tuple(group) for group in groups.values()]


def outside(data: Dataset, held: Ints) -> list[Source]:
    """For each context, its rows before and after its span in `held`."""
    ends = np.column_stack([data.offsets[:-1], held, data.offsets[1:]]).tolist()
    return [[(start, low), (high, stop)] for start, low, high, stop in ends]
