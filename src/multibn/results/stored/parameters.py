"""Fitted networks in result.json, in both directions."""

from multibn.data.schema import SHARED, Schema
from multibn.networks.catalogue import MECHANISMS, name_of
from multibn.networks.mechanism import Family, Mechanism
from multibn.networks.network import Network
from multibn.results.record import Record
from multibn.results.stored.document import Document, require


def stored_parameters(record: Record) -> Document:
    """With a shared graph, a context lists only the mechanisms in which it departs from "all"."""
    names = record.schema.variables
    common = record.networks[SHARED].mechanisms if record.graphs.shared else [None] * len(names)
    return {
        context: {
            name: {
                "mechanism": name_of(mechanism),
                "parents": [names[parent] for parent in mechanism.parents],
                **mechanism.stored(),
            }
            for name, mechanism, usual in zip(
                names, record.networks[context].mechanisms, common, strict=True
            )
            if context == SHARED or mechanism is not usual
        }
        for context in dict.fromkeys([*record.graphs.names, *record.schema.contexts])
    }


def read_networks(document: Document, schema: Schema) -> dict[str, Network]:
    position = {name: index for index, name in enumerate(schema.variables)}

    def restore(name: str, stored: Document) -> Mechanism:
        parents = [position[parent] for parent in stored["parents"]]
        family, kind = Family.of(schema, position[name], parents), MECHANISMS[stored["mechanism"]]
        try:
            require(parents == sorted(parents), "has its parents out of order")
            require(kind.suits(family), "does not suit the kinds of its variables")
            return kind.restore(family, stored)
        except ValueError as error:
            raise ValueError(f"the mechanism of {name!r} {error}") from None

    def mechanisms(context: str) -> dict[str, Mechanism]:
        return {name: restore(name, item) for name, item in document["parameters"][context].items()}

    common = mechanisms(SHARED) if document["shared"] else {}
    departures = {context: mechanisms(context) for context in schema.contexts}
    if common:
        departures[SHARED] = {}
    return {
        context: Network.of(
            context, schema, [listed.get(name) or common[name] for name in position]
        )
        for context, listed in departures.items()
    }
