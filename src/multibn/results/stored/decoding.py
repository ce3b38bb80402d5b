"""Reading result.json. Whatever is wrong with the file, the error is one line that names it."""

import base64
import math
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from multibn.arrays import Floats
from multibn.data.cells import column_starts, is_missing
from multibn.data.dataset import PER_ROW, Dataset
from multibn.data.links import Links
from multibn.data.schema import SHARED, Schema, Series
from multibn.data.summaries import CENTRE, STATISTICS, Summaries
from multibn.errors import InputError
from multibn.graphs.dag import is_acyclic
from multibn.graphs.graph import PAG_MARKS, Edge, Graph, Graphs, Mark
from multibn.graphs.terms import Term
from multibn.learners.learned import Confidence, Factors, Learned
from multibn.limits import MAX_CONTEXTS, MAX_TREATMENTS, MAX_VARIABLES
from multibn.results.record import Record, Training
from multibn.results.stored.document import (
    MOST_STORED_BYTES,
    READING,
    Document,
    migrate,
    read_document,
    require,
)
from multibn.results.stored.messages import restored
from multibn.results.stored.parameters import read_network, read_networks
from multibn.results.stored.tables import read_tables
from multibn.results.stored.validation import check_record, check_schema, check_types


def read_record(path: Path) -> Record:
    document = read_document(path)
    try:
        document = migrate(document)
        check_types(document)
        schema = _read_schema(document)
        check_schema(schema)
        training = _read_training(document, schema.contexts)
        record = Record(
            method=document["method"],
            options={"seed": document["seed"], **document["options"]},
            schema=schema,
            training=training,
            learned=_read_learned(document, schema, training),
            warnings=restored(document["warnings"], document["messages"]),
            data=_read_rows(document["training"], schema, training),
            tables=read_tables(document["tables"], schema, document["messages"]),
        )
        check_record(record)
    except KeyError as error:
        raise InputError(f"{path} is damaged: {error} is missing or unknown") from None
    except (AttributeError, IndexError, OverflowError, TypeError, ValueError, zlib.error) as error:
        raise InputError(f"{path} is damaged: {error}") from None
    return record


def _read_schema(document: Document) -> Schema:
    variables = _names(document["variables"], "variables", MAX_VARIABLES + MAX_TREATMENTS)
    reading = document["reading"]
    return Schema(
        variables=variables,
        states={
            name: list(document["states"][name])
            for name in variables
            if document["kinds"][name] != "continuous"
        },
        ordinal=[name for name in variables if document["kinds"][name] == "ordinal"],
        cuts=dict(document["cuts"]),
        contexts=_names(document["contexts"], "contexts", MAX_CONTEXTS),
        series=Series(**document["series"]),
        past={earlier: (name, int(lag)) for earlier, (name, lag) in document["past"].items()},
        **{READING[key]: value for key, value in reading.items() if key in READING},
    )


def _read_training(document: Document, contexts: list[str]) -> Training:
    require(len(document["rows"]) == len(contexts), "rows and contexts differ in length")
    return Training(
        rows=[int(count) for count in document["rows"]],
        targets={name: dict(document["targets"][name]) for name in contexts},
        soft_targets={name: dict(document["soft_targets"][name]) for name in contexts},
        links=_read_links(document["metagraph"], {name: k for k, name in enumerate(contexts)}),
    )


def _read_links(stored: Document | list[Any], position: dict[str, int]) -> Links:
    if isinstance(stored, list):
        return Links.of([(position[a], position[b], weight) for a, b, weight in stored])
    ends, weights = _unpacked(stored["ends"], "<i2").reshape(2, -1), stored["weights"]
    require(((ends >= 0) & (ends < len(position))).all(), "a link has an unknown context")
    weights = 1.0 if weights is None else _unpacked(weights, "<f8", 2 * ends.nbytes)
    return Links(ends, np.broadcast_to(weights, ends.shape[1]))


def _read_learned(document: Document, schema: Schema, training: Training) -> Learned:
    position, feedback = schema.positions, document["feedback"]

    def stack(matrices: Sequence[Sequence[Any]]) -> Floats:
        filled = np.zeros((len(matrices), len(position), len(position)))
        for matrix, entries in zip(filled, matrices, strict=True):
            for a, b, value in entries:
                matrix[position[a], position[b]] = value
        return filled

    def mirrored(upper: Floats) -> Floats:
        return upper + upper.transpose(0, 2, 1)

    shared = bool(document["shared"])
    stored = [document["graphs"][name] for name in ([SHARED] if shared else schema.contexts)]
    confidence, hidden = None, "marks" in stored[0]
    require(all(("marks" in graph) == hidden for graph in stored), "only some graphs have marks")
    if shares := document["confidence"]:
        counts = [len(shares[key]) for key in ("adjacency", "direction", "difference")]
        expected = [len(stored), len(stored), 0 if shared else len(training.links)]
        require(counts == expected, "the confidence does not fit the graphs")
        require(not hidden or len(shares["marks"]) == len(Mark), "the marks lack their confidence")
        differences = {
            (link * len(position) + a) * len(position) + b: float(share)
            for link, entries in enumerate(shares["difference"])
            for one, other, share in entries
            for a, b in [sorted((position[one], position[other]))]
        }
        places = sorted(differences)
        confidence = Confidence(
            adjacency=mirrored(stack(shares["adjacency"])),
            direction=stack(shares["direction"]),
            places=np.array(places, dtype=np.int64),
            difference=np.array([differences[place] for place in places]),
            marks=stack(shares["marks"]) if hidden else None,
        )
    resamples = (document["training"] or {}).get("resamples")
    factors, found = _read_factors(document["factors"], schema), document["found_targets"]
    return Learned(
        graphs=Graphs(
            schema,
            [_read_graph(graph, schema, feedback) for graph in stored],
            shared=shared,
            feedback=feedback,
            hidden=hidden,
        ),
        sharing=float(document["sharing"]),
        diagnostics=dict(document["diagnostics"]),
        confidence=confidence,
        resamples=resamples and [_unpacked(text, "<i8") for text in resamples],
        strength=document["strength"],
        moved=None if found is None else schema.target_matrix(found),
        factors=factors,
        networks=read_networks(document, schema.with_factors(factors.size) if factors else schema),
        resampled_networks=[
            read_network(network, SHARED, schema) for network in document["resampled_parameters"]
        ],
        summaries=_read_summaries(document["summaries"], schema, training),
    )


def _read_factors(stored: Document | None, schema: Schema) -> Factors | None:
    if stored is None:
        return None
    factors = Factors(*(np.array(stored[name], float) for name in Factors._fields))
    columns, variables = np.maximum(schema.cardinalities - 1, 1).sum(), len(schema.variables)
    shapes = [(columns, factors.size), (variables, factors.size), (variables,)]
    fits = factors.size > 0 and [array.shape for array in factors] == shapes
    require(fits and (factors.leverages < 1).all(), "the factors do not fit the variables")
    return factors


def _read_graph(stored: Document, schema: Schema, feedback: bool) -> Graph:
    position = schema.positions
    flags = {type(directed) for *_, directed in stored["edges"]}
    require(flags <= {bool}, "an edge must be [from, to, true or false]")
    matrix, dag = np.zeros((2, len(position), len(position)), dtype=bool)
    for source, target, directed in stored["edges"]:
        matrix[position[source], position[target]] = True
        matrix[position[target], position[source]] |= not directed
    for source, target in stored["dag"]:
        dag[position[source], position[target]] = True
    require(feedback or is_acyclic(dag), "a DAG has a cycle")
    if feedback or "marks" in stored:
        marks = stored.get("marks", ["-->"] * len(stored["dag"]))
        edges = [
            Edge(position[a], position[b], *PAG_MARKS[mark])
            for (a, b), mark in zip(stored["dag"], marks, strict=True)
        ]
        graph = Graph.of_edges(schema, edges)
    else:
        graph = Graph.of(schema, matrix, dag)
    require(
        np.array_equal(graph.matrix, matrix), "a graph's edges and its dag join different pairs"
    )
    terms = [
        Term(position[child], position[first], position[second], knots)
        for child, first, second, knots in stored.get("terms", ())
    ]
    for child, first, second, knots in terms:
        fits = dag[[first, second], child].all() and not schema.cardinalities[child]
        is_curve = first == second and not schema.cardinalities[first]
        possible = range(1, 100) if is_curve else range(first < second)
        require(fits and type(knots) is int and knots in possible, "a term does not fit its graph")
    return replace(graph, terms=tuple(terms))


def _read_rows(stored: Document | None, schema: Schema, training: Training) -> Dataset | None:
    if stored is None:
        return None
    values = _unpacked(stored["values"], "u1" if schema.is_discrete else "<f8")
    values = values.reshape(len(schema.variables), sum(training.rows)).copy()
    for row, states in zip(values, schema.cardinalities, strict=True):
        require(
            not states or (is_missing(row) | (row < states)).all(), "a row has an unknown state"
        )
    offsets, indicators = np.cumsum([0, *training.rows]), list(stored["indicators"])
    per_row: dict[str, Any] = {
        name: _unpacked(stored[name], kind).reshape(*axes, offsets[-1])
        for name, (kind, axes) in PER_ROW.items()
        if stored.get(name) is not None
    }
    fits = len(per_row.get("covariates", ())) == len(schema.covariates)
    require(fits and ("size_factors" in per_row) == bool(schema.depth), "the rows are incomplete")
    units = per_row.get("replicates", np.empty(0))
    known = ((units >= 0) & (units < len(schema.unit_names))).all()
    require(known and bool(len(units)) == bool(schema.unit_names), "a row has an unknown unit")
    return Dataset(
        schema,
        training.targets,
        training.soft_targets,
        values,
        offsets,
        training.links,
        indicators,
        **per_row,
    )


def _read_summaries(
    stored: Document | None, schema: Schema, training: Training
) -> Summaries | None:
    if stored is None:
        return None
    contexts, variables = len(schema.contexts), len(schema.variables)
    shape = contexts, int(column_starts(schema.cardinalities)[-1])
    means, variances, sizes, df = (
        _unpacked(stored[name], "<f8", 8 * math.prod(shape)).reshape(shape) for name in STATISTICS
    )
    runs, treatments, batches, baselines = (
        np.array(stored[name], np.int64) for name in ("runs", "treatments", "batches", "baselines")
    )
    runs = runs.reshape(2, runs.size // 2)
    deviations = _unpacked(stored["deviations"], "<f8", 8 * runs.shape[1] * shape[1] + 1)
    precision = sizes, df, runs, deviations.reshape(runs.shape[1], shape[1])
    fits = len(batches) == len(baselines) == contexts and {*treatments} <= {*range(variables)}
    require(
        fits and {*baselines} <= {CENTRE, *range(contexts)}, "the summaries do not fit the contexts"
    )
    targets = schema.target_matrix(training.targets, training.soft_targets)
    return Summaries(schema, means, variances, *precision, targets, treatments, batches, baselines)


def _unpacked(text: str, kind: str, most: int = MOST_STORED_BYTES) -> np.ndarray:
    return np.frombuffer(zlib.decompressobj().decompress(base64.b64decode(text), most), kind)


def _names(stored: Any, kind: str, most: int) -> list[str]:
    distinct = {name for name in stored if isinstance(name, str)}
    require(0 < len(distinct) == len(stored) <= most, f"the {kind} are not a list of names")
    return list(stored)
