"""Each method's errors in a simulated world, and whether anything warned of them."""

import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from multibn.api.learning import learn
from multibn.api.reading import read
from multibn.api.result import Result
from multibn.data.dataset import Dataset
from multibn.errors import DataWarning, Option
from multibn.learners.entries import Entry
from multibn.studies.robustness.worlds import WORLDS, Simulation, World
from multibn.studies.streams import stream
from multibn.studies.workflow.entries import missing_packages, options_of, required_modules
from multibn.studies.workflow.files import Row
from multibn.studies.workflow.timed_runs import FINISHED, run_limited, status_of

COLUMNS = ["world", "method", "replicate", "measure", "value"]

Edges = Sequence[tuple[str, str, bool]]
"""Each edge's ends, and whether it is directed."""


def measure_world(
    name: str, settings: Mapping[str, Any], rivals: Sequence[Entry], seed: int
) -> Iterator[Row]:
    """The rows of robustness.csv for one world. Rivals that are not installed have none."""
    world, missing = WORLDS[name], missing_packages(rivals)
    rivals = [rival for rival in rivals if rival["label"] not in missing]
    for rival in rivals:
        for module in required_modules(rival["name"]):
            import_module(module)
    for replicate in range(1, settings["replicates"] + 1):
        world_seed = int(stream(seed, "worlds", replicate).integers(2**32))
        drawn = world.simulate(world_seed, settings["variables"], settings["rows"])
        measured = {}
        with warnings.catch_warnings(action="ignore", category=DataWarning):
            for method in settings["methods"]:
                if replicate == 1:  # So that no time includes loading or compiling the kernels.
                    _measure_ours(method, world, drawn, seed)
                measured[method] = _measure_ours(method, world, drawn, seed)
            data = prepared_for_rivals(world, drawn)
        for rival in rivals:
            measured[rival["label"]] = _measure_rival(rival, data, drawn, settings["time_limit"])
        measured["empty"] = count_errors([], drawn)
        for method, values in measured.items():
            for measure, value in values.items():
                yield dict(zip(COLUMNS, (name, method, replicate, measure, value), strict=True))


def count_errors(edges: Edges, truth: Simulation) -> dict[str, float]:
    """Directions are judged on the true adjacencies alone, so that no edge is wrong twice."""
    pairs = {frozenset((a, b)) for a, b, _ in edges}
    arcs = {(a, b) for a, b, directed in edges if directed and {a, b} in truth.adjacencies}
    return {
        "wrong_adjacencies": len(pairs ^ truth.adjacencies),
        "false_adjacencies": len(pairs - truth.adjacencies),
        "missed_adjacencies": len(truth.adjacencies - pairs),
        "wrong_directions": len(arcs - truth.arcs),
        "right_directions": len(arcs & truth.arcs),
    }


def prepared_for_rivals(world: World, drawn: Simulation) -> Dataset:
    """What a careful analyst would give a linear Gaussian learner: logs of counts at a common
    depth, values less their donor's means, ordinal answers as numbers, and the targets."""
    table, roles = drawn.table, world.reading
    values = table[drawn.variables].astype(float)
    if "depth" in roles:
        depths = table[roles["depth"]]
        values = np.log1p(values.div(depths / depths.median(), axis=0))
    if "units" in roles:
        values -= values.groupby(table[roles["units"]]).transform("mean")
    return read(
        table.assign(**values),
        variables=drawn.variables,
        continuous=drawn.variables,
        targets=roles.get("targets"),
    )


def _measure_ours(method: str, world: World, drawn: Simulation, seed: int) -> dict[str, float]:
    """The default is told only the targets. The others also get the depth and the units."""
    reading: dict[str, Any] = {"variables": drawn.variables}
    learning: Mapping[str, Any] = {}
    if method == "default":
        reading["targets"] = world.reading.get("targets")
    elif method == "auto":
        reading, learning = {**reading, **world.reading}, {"method": "auto"}
    else:
        reading |= {**world.reading, **world.matching_reading}
        learning = world.matching_learning
    data = read(drawn.table, **reading)
    start = time.process_time()
    result = learn(data, seed=seed, **learning)
    seconds = round(time.process_time() - start, 6)
    edges = result.edges()[["from", "to", "directed"]].to_numpy().tolist()
    advice = _advice(result)
    measures = {**count_errors(edges, drawn), "cpu_seconds": seconds, "warned": int(bool(advice))}
    if method == "default" and (remedies := _remedies(world)):
        measures["named_option"] = int(any(name in text for name in remedies for text in advice))
    return measures


def _measure_rival(
    rival: Entry, data: Dataset, drawn: Simulation, limit: float
) -> dict[str, float]:
    """A run that fails or reaches the time limit has no measure but `finished`."""
    learned = run_limited(data, rival["name"], options_of(rival, threads=1), limit)
    if status_of(learned) != FINISHED:
        return {"finished": 0}
    names = data.variables
    edges = [(names[e.source], names[e.target], e.directed) for e in learned.graphs[0].edges]
    seconds = learned.diagnostics["cpu_seconds"]
    return {**count_errors(edges, drawn), "cpu_seconds": seconds, "finished": 1}


def _advice(result: Result) -> list[str]:
    checks = result.checks()
    return [*result.warnings, *checks.loc[~checks["passed"], "advice"]]


def _remedies(world: World) -> list[str]:
    """The matching options that the default lacks, as advice spells them."""
    options = {**world.reading, **world.matching_reading, **world.matching_learning}
    options.pop("targets", None)
    return [
        Option(keyword, value if keyword == "method" else None).in_python
        for keyword, value in options.items()
    ]
