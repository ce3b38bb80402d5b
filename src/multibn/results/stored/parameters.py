"""Fitted networks in result.json, in both directions."""

from typing import Any

from multibn.data.schema import SHARED, Schema
from multibn.networks.catalogue import MECHANISMS, name_of
from multibn.networks.mechanism import Family, Mechanism
from multibn.networks.network import Network
from multibn.results.record import Record
from multibn.results.stored.document import Document, require


def stored_parameters(record: Record) -> Document:
    """With a shared graph, a context lists only the mechanisms in which it departs from "all"."""
    common = record.networks[SHARED] if record.graphs.shared else None
    return {
        context: stored_network(record.networks[context], None if context == SHARED else common)
        for context in dict.fromkeys([*record.graphs.names, *record.schema.contexts])
    }


def stored_network(network: Network, usual: Network | None = None) -> Document:
    names = network.variables
    return {
        names[variable]: {
            "mechanism": name_of(mechanism := network.mechanisms[variable]),
            "parents": [names[parent] for parent in mechanism.parents],
            **mechanism.stored(),
        }
        for variable in (network.departures(usual) if usual else range(len(names)))
    }


def read_networks(document: Document, schema: Schema) -> dict[str, Network]:
    stored = document["parameters"]
    common = read_network(stored[SHARED], SHARED, schema) if document["shared"] else None
    networks = {name: read_network(stored[name], name, schema, common) for name in schema.contexts}
    return networks | {SHARED: common} if common else networks


def read_network(
    stored: Document, name: str, schema: Schema, usual: Network | None = None
) -> Network:
    """The inverse of `stored_network`."""
    mechanisms: list[Any] = list(usual.mechanisms) if usual else [None] * len(schema.variables)
    positions = schema.positions
    for child in stored if usual else schema.variables:
        mechanisms[positions[child]] = _restore(stored[child], child, schema)
    return Network.of(name, schema, mechanisms)


def _restore(stored: Document, child: str, schema: Schema) -> Mechanism:
    parents = [schema.positions[parent] for parent in stored["parents"]]
    family, kind = (
        Family.of(schema, schema.positions[child], parents),
        MECHANISMS[stored["mechanism"]],
    )
    try:
        require(parents == sorted(parents), "has its parents out of order")
        require(kind.suits(family), "does not suit the kinds of its variables")
        return kind.restore(family, stored)
    except ValueError as error:
        raise ValueError(f"the mechanism of {child!r} {error}") from None
