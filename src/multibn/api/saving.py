"""The files of a saved result."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from matplotlib import style

from multibn.answers.derived import saved_tables
from multibn.errors import Message, Option
from multibn.graphs.differences import MOST_PLACES
from multibn.graphs.formats import dot_text, graphml_text
from multibn.names import listed
from multibn.networks.bif.identifiers import BifNames
from multibn.networks.bif.writing import MOST_BIF_CELLS, bif_text
from multibn.report.drawing import MOST_PANELS, to_svg
from multibn.report.result_figures import Sheet
from multibn.report.result_report import LEVEL, Tables, report_page
from multibn.results.edge_tables import difference_table, edge_table, networkx_graph, with_lags
from multibn.results.record import Record
from multibn.results.stored.document import FILE_NAME
from multibn.results.stored.encoding import stored_text
from multibn.results.stored.folder import (
    NETWORKS,
    NEWER_TABLES,
    file_stems,
    is_users_file,
    replacing,
    written_files,
)
from multibn.tables.spreadsheet import write_csv


def save(record: Record, folder: Path) -> list[str]:
    """Write every file, or none. Return warnings about what the files could not hold."""
    stems = file_stems(record.graphs.names)
    bif_names = BifNames.of(record.schema.states)
    # The files don't depend on a matplotlibrc, whose usetex would hand users' names to LaTeX.
    with replacing(folder) as place, style.context("default"):
        paths = {name: place / NETWORKS / stem for name, stem in stems.items()}
        edges, differences = edge_table(record), difference_table(record)
        write_csv(with_lags(edges, record.schema), place / "edges.csv")
        if record.neighbours and differences is not None:
            write_csv(with_lags(differences, record.schema), place / "differences.csv")
        tables = saved_tables(record)
        warnings = [*_write_tables(record, tables, folder, place)]
        _write_graphs(record, paths)
        sheet = Sheet(record, tables.get("strengths"))
        warnings += [*_write_drawings(sheet, paths), *_write_bif(record, bif_names, paths)]
        if differences is None:
            finding = (
                "no differences.csv is written: linked contexts' graphs differ in over "
                f"{MOST_PLACES:,} places. edges.csv has every graph, and "
            )
            warnings.append(Message(finding, Option("metagraph"), " links fewer"))
        page = report_page(record, sheet, edges, differences, tables, [*record.warnings, *warnings])
        _write(place / "report.html", page)
        exports = {
            "export_warnings": warnings,
            "bif_names": asdict(bif_names),
            "file_stems": stems,
            "files": written_files(place),
        }
        _write(place / FILE_NAME, stored_text(record, exports))
    return warnings


def _write_tables(record: Record, tables: Tables, folder: Path, place: Path) -> Iterator[str]:
    for name, table in tables.items():
        if table is None:
            continue
        if name in NEWER_TABLES and is_users_file(folder, f"{name}.csv"):
            yield f"{name}.csv is not written, since {folder} has another file of that name"
            continue
        if name == "responses" and len(table) > MOST_PLACES:
            yield (
                f"responses.csv has only those of the {len(table):,} rows that have q < {LEVEL}: "
                "responses() gives them all"
            )
            table = table[table["q_value"] < LEVEL]
        write_csv(with_lags(table, record.schema), place / f"{name}.csv")


def _write_graphs(record: Record, paths: dict[str, Path]) -> None:
    for position, path in enumerate(paths.values()):
        graph = networkx_graph(record, position)
        _write(path.with_suffix(".graphml"), graphml_text(graph))
        _write(path.with_suffix(".dot"), dot_text(graph))


def _write_drawings(sheet: Sheet, paths: dict[str, Path]) -> list[str]:
    for name in list(paths)[:MOST_PANELS]:
        _write(paths[name].with_suffix(".svg"), to_svg(sheet.draw(name)))
    return sheet.omissions()


def _write_bif(record: Record, names: BifNames, paths: dict[str, Path]) -> list[str]:
    if not record.schema.cardinalities.all():  # BIF holds only tables.
        return []
    skipped = {}
    for name, path in paths.items():
        network = record.networks[name]
        if reason := network.oversize(MOST_BIF_CELLS):
            skipped[name] = reason
        else:
            _write(path.with_suffix(".bif"), bif_text(network, names))
    warnings = (
        names.warnings(record.schema.cuts, record.schema.past) if len(skipped) < len(paths) else []
    )
    if skipped:
        reason = next(iter(skipped.values()))
        warnings.append(Message(f"no BIF file is written for {listed(skipped, most=3)}: ", reason))
    return warnings


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
