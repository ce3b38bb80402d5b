"""Remake the example tables: `python examples/make_tables.py [FOLDER]`.

The networks are made up, and the rows are drawn by multibn's simulator.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from multibn.networks.network import Network
from multibn.networks.probability_table import ProbabilityTable
from multibn.networks.regressions import LinearGaussian
from multibn.tables.spreadsheet import write_csv

Arcs = list[tuple[str, str]]

PATHWAY = [
    ("Ligand", "Receptor"),
    ("Receptor", "KinaseA"),
    ("Receptor", "KinaseB"),
    ("KinaseA", "Factor"),
    ("KinaseB", "Factor"),
    ("KinaseB", "Transporter"),
    ("Factor", "Growth"),
    ("Transporter", "Uptake"),
]
KNOCKED_OUT = ["Receptor", "KinaseA", "KinaseB", "Factor"]
INHIBITED = "Transporter"

ALWAYS = [("visual", "parietal"), ("parietal", "frontal"), ("frontal", "motor")]
WITH_SPEECH = [("auditory", "temporal"), ("temporal", "frontal")]
WITH_MUSIC = [("auditory", "motor")]

REGIONS = ["visual", "parietal", "auditory", "temporal", "frontal"]  # Causes first.
AT_REST = [
    *((region, region, 1) for region in REGIONS),
    ("visual", "parietal", 0),
    ("parietal", "frontal", 1),
    ("temporal", "frontal", 0),
]
TASKS = {"rest": AT_REST, "story": [*AT_REST, ("auditory", "temporal", 0)]}


def follower_network(variables: list[str], arcs: Arcs, states: list[str], pull: float) -> Network:
    """A variable copies one of its parents with probability `pull`, and is otherwise uniform."""
    tables = []
    for child in variables:
        parents = tuple(sorted(variables.index(a) for a, b in arcs if b == child))
        votes = np.eye(len(states))[np.indices((len(states),) * len(parents))]
        copied = votes.mean(axis=0) if parents else np.full(len(states), 1 / len(states))
        tables.append(ProbabilityTable.full(parents, pull * copied + (1 - pull) / len(states)))
    return Network("example", variables, dict.fromkeys(variables, states), tables)


def knockouts(rng: np.random.Generator) -> pd.DataFrame:
    genes = sorted({gene for arc in PATHWAY for gene in arc})
    states = ["low", "high"]
    network = follower_network(genes, PATHWAY, states, pull=0.75)
    experiments = {"control": network}
    experiments |= {gene: network.hold(genes.index(gene), 0) for gene in KNOCKED_OUT}
    return pd.concat(
        pd.DataFrame(np.array(states)[changed.sample(150, rng).T], columns=genes).assign(
            target=target
        )
        for target, changed in experiments.items()
    )


def log_pathway(genes: list[str], knocked_out: str = "", inhibited: str = "") -> Network:
    """Log intensities. A knock-out leaves background, and an inhibited gene keeps its parents."""
    mechanisms = []
    for gene in genes:
        parents = tuple(sorted(genes.index(a) for a, b in PATHWAY if b == gene != knocked_out))
        level = 3.0 if gene == knocked_out else 5.0 - (gene == inhibited)
        slopes = np.full(len(parents), 0.7)
        intercept = level - 5.0 * slopes.sum()
        mechanisms.append(LinearGaussian(parents, (0,) * len(parents), intercept, slopes, 0.5))
    return Network("example", genes, {}, mechanisms)


def intensities(rng: np.random.Generator) -> pd.DataFrame:
    """The table does not say what the drug acts on."""
    genes = sorted({gene for arc in PATHWAY for gene in arc})
    samples = [
        ("control", "", 300, log_pathway(genes)),
        ("drug", "", 150, log_pathway(genes, inhibited=INHIBITED)),
        *((f"ko-{gene}", gene, 150, log_pathway(genes, gene)) for gene in KNOCKED_OUT[:3]),
    ]
    return pd.concat(
        pd.DataFrame(np.exp(network.sample(cells, rng).T).round(1), columns=genes).assign(
            sample=sample, knockout=knockout
        )
        for sample, knockout, cells, network in samples
    )


def plates(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """A table for each sample, and their design. The blocker cuts KinaseB → Transporter."""
    genes = sorted({gene for arc in PATHWAY for gene in arc})
    usual, cut_off = log_pathway(genes), LinearGaussian((), (), 5.0, np.empty(0), 0.5)
    networks = {
        "control": usual,
        "blocker": usual.intervene(genes.index("Transporter"), cut_off),
        "knockout": log_pathway(genes, "KinaseA"),
    }
    tables = {
        name: pd.DataFrame(np.exp(network.sample(cells, rng).T).round(1), columns=genes)
        for (name, network), cells in zip(networks.items(), (300, 200, 200), strict=True)
    }
    design = {"file": [f"{name}.csv" for name in tables], "target": ["", "", "KinaseA"]}
    return tables | {"design": pd.DataFrame(design)}


def scan_arcs(speech: int, music: int) -> Arcs:
    return ALWAYS + (WITH_SPEECH if speech else []) + (WITH_MUSIC if music else [])


def scans(rng: np.random.Generator) -> pd.DataFrame:
    """Two runs. Speech with music is rare in the first, which is the one to learn from."""
    regions = sorted({region for arc in scan_arcs(1, 1) for region in arc})
    volumes = {1: [200, 200, 200, 40], 2: [50, 50, 50, 50]}
    blocks = []
    for run, counts in volumes.items():
        for (speech, music), count in zip(np.ndindex(2, 2), counts, strict=True):
            network = follower_network(regions, scan_arcs(speech, music), [*"012"], pull=0.75)
            levels = network.sample(count, rng).T
            signal = (levels - 1.0 + rng.normal(0, 0.2, levels.shape)).round(2) + 0.0
            labels = pd.DataFrame({"run": run, "speech": speech, "music": music}, range(count))
            blocks.append(labels.join(pd.DataFrame(signal, columns=regions)))
    table = pd.concat(blocks, ignore_index=True)
    table.insert(1, "volume", table.groupby("run").cumcount() + 1)
    return table


def subjects(rng: np.random.Generator) -> pd.DataFrame:
    """Eight subjects, each with a different level and scale, rest and hear a story in turns."""
    tasks, tables = np.repeat([*TASKS, *TASKS], 40), []
    for subject in range(1, 9):
        signal = pd.DataFrame(rng.gamma(4, size=(len(tasks), 5)) / 2 - 2, columns=REGIONS)
        for step, task in enumerate(tasks[1:], 1):
            for tail, head, lag in sorted(TASKS[task], key=lambda arc: REGIONS.index(arc[1])):
                signal.at[step, head] += 0.45 * signal.at[step - lag, tail]
        signal = rng.normal(600, 40) + rng.uniform(3, 9) * signal
        labels = {"subject": f"s{subject}", "seconds": 2 * np.arange(len(tasks)), "task": tasks}
        tables.append(pd.DataFrame(labels).join(signal.round(1)))
    return pd.concat(tables)


def main(folder: Path) -> None:
    rng = np.random.default_rng(0)
    write_csv(knockouts(rng), folder / "knockouts.csv")
    write_csv(pd.DataFrame(PATHWAY, columns=["from", "to"]), folder / "knockouts_truth.csv")
    write_csv(scans(rng), folder / "scans.csv")
    truth = [
        (f"speech={speech},music={music}", *arc)
        for speech, music in np.ndindex(2, 2)
        for arc in scan_arcs(speech, music)
    ]
    write_csv(pd.DataFrame(truth, columns=["context", "from", "to"]), folder / "scans_truth.csv")
    write_csv(intensities(rng), folder / "intensities.csv")
    (folder / "plates").mkdir(exist_ok=True)
    for name, table in plates(rng).items():
        write_csv(table, folder / "plates" / f"{name}.csv")
    write_csv(subjects(rng), folder / "subjects.csv")
    lagged = [(f"task={task}", *arc) for task, arcs in TASKS.items() for arc in arcs]
    columns = ["context", "from", "to", "lag"]
    write_csv(pd.DataFrame(lagged, columns=columns), folder / "subjects_truth.csv")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
