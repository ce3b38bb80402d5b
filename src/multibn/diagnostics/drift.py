"""Trends and seasons in time series. Series that share one get edges between them, lags or not."""

from itertools import pairwise

import numpy as np
from scipy.special import fdtrc, ndtri

from multibn.arrays import Floats
from multibn.data.cells import centred, run_starts
from multibn.data.units import autocorrelation
from multibn.diagnostics.diagnostic import shared
from multibn.diagnostics.fit import Fit, Tests

FEWEST_STEPS = 24
_NEIGHBOURS = 12
"""A frequency is compared with this many on either side, beyond the ones next to it."""
_MOST_CELLS = 4_000_000


def trend(fit: Fit) -> Tests | None:
    """The correlation with time, tested given the previous value, as a unit-root test would."""
    if (values := _longest_series(fit)) is None:
        return None
    time = np.arange(values.shape[-1]) - (values.shape[-1] - 1) / 2
    spreads = np.maximum((values**2).sum(axis=(1, 2)), 1e-300) * values.shape[1] * (time @ time)
    now, before = (part.reshape(len(values), -1) for part in (values[..., 1:], values[..., :-1]))
    clock = np.broadcast_to(np.tile(time[1:] - time[1:].mean(), values.shape[1]), now.shape)
    lengths = np.maximum(np.vecdot(before, before), 1e-300)
    now, clock = (
        part - before * (np.vecdot(part, before) / lengths)[:, None] for part in (now, clock)
    )
    partial = (
        np.vecdot(now, clock)
        / np.maximum(np.vecdot(now, now) * np.vecdot(clock, clock), 1e-300) ** 0.5
    )
    z = np.arctanh(partial.clip(-0.999, 0.999)) * (now.shape[1] - 4) ** 0.5
    return Tests(fit.modelled, np.c_[values.sum(axis=1) @ time / spreads**0.5], np.c_[z])


def season(fit: Fit) -> Tests | None:
    """The highest peak of the periodogram, against the frequencies around it.

    Its size is the square root of the share of the variance at the peak.
    """
    if (values := _longest_series(fit)) is None:
        return None
    variables, series, steps = values.shape
    lag_one = autocorrelation(values).mean(axis=1)[:, None, None]
    whitened, plain = (
        (abs(np.fft.rfft(part, steps)) ** 2).sum(axis=1)[:, 1:]
        for part in (values[..., 1:] - lag_one * values[..., :-1], values)
    )
    bins = np.arange(whitened.shape[1])
    distances = abs(bins[:, None] - bins)
    is_near = (distances > 1) & (distances <= _NEIGHBOURS + 1)
    ratios = whitened * is_near.sum(axis=0) / np.maximum(whitened @ is_near, 1e-300)
    p_values = fdtrc(2 * series, 2 * series * is_near.sum(axis=0), ratios)
    p_values[:, :2] = 1  # A season needs at least three cycles.
    peaks = p_values.argmin(axis=1)
    z = -ndtri(np.minimum(p_values.min(axis=1) * len(bins), 0.999).clip(1e-300) / 2)
    power = plain * (distances[peaks] <= 1)
    totals = np.maximum(power.sum(axis=1), 1e-300)
    periods = steps / np.maximum(power @ (bins + 1) / totals, 1)
    sizes = (totals / np.maximum(plain.sum(axis=1), 1e-200)) ** 0.5
    against = np.array(
        [f"{period:.3g}" if period < 5 else f"{period:.0f}" for period in periods], object
    )
    return Tests(fit.modelled, np.c_[sizes], np.c_[z], against.reshape(variables, 1))


@shared
def _longest_series(fit: Fit) -> Floats | None:
    """(variables, series, steps): deviations from the means of the context and of the series.

    Series of under half the longest length are left out, and the others are cut to one length.
    """
    data = fit.data
    if data.timing is None or np.count_nonzero(fit.modelled) < 2:
        return None
    order = np.lexsort(data.timing[::-1])
    bounds = np.append(run_starts(data.timing[0, order]), len(order))
    spans = [span for span in pairwise(bounds) if 2 * (span[1] - span[0]) >= np.diff(bounds).max()]
    steps = min(4_000, *(stop - start for start, stop in spans))
    if steps < FEWEST_STEPS:
        return None
    spans = spans[: 1 + _MOST_CELLS // (steps * len(data.variables))]
    rows = np.array([order[start : start + steps] for start, _ in spans])
    values = centred(data.values, data.starts)[:, rows]
    values /= np.maximum(abs(values).max(axis=(1, 2), keepdims=True), 1e-300)
    return values - values.mean(axis=2, keepdims=True)
