"""What the release 8a6fc8a did, as commands whose outputs are kept in recorded/.

That release wrote recorded/ by running this file. Release d95ce89 corrected four cases, and wrote
them in recorded-d95ce89/ when given their names. Never write either with a later version.
"""

import shlex
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner

from multibn.cli import main

RECORDED = Path(__file__).with_name("recorded")
CORRECTED = {"asia-independent", "asia-multitask", "asia-smooth", "alarm-independent"}
"""In these cases 8a6fc8a scored edges at variables that are constant in a context."""
KEPT = ["edges.csv", "differences.csv", "scores.csv", "compared.csv"]
METHODS = [
    *("naive-merging", "basic", "s-merging", "order-search"),
    *("independent", "global", "multitask", "smooth"),
]

_EXPERIMENTS = {
    "asia": ["", "--do smoke", "--do smoke --do either=yes"],
    "alarm": ["", "--do HR", "--do HR --do VENTLUNG", "--do CO=LOW"],
}

CASES = {
    **{f"asia-{method}": ("asia", f"--method {method} --bootstrap 4") for method in METHODS},
    **{f"alarm-{method}": ("alarm", f"--method {method}") for method in METHODS},
    "alarm-pearson": ("alarm", "--method s-merging --test pearson --df plain --colliders first"),
    "alarm-bic": ("alarm", "--method smooth --score bic --moves single --sharing 0.5"),
    "alarm-bdeu": ("alarm", "--score bdeu --ess 5 --max-parents 2 --require 'HR->CVP'"),
}


def expected(case):
    """The folder of the outputs that a case should give today."""
    return (RECORDED.with_name("recorded-d95ce89") if case in CORRECTED else RECORDED) / case


def command(line):
    done = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert done.exit_code == 0, done.stderr
    return done.stdout


def simulate(network, name, rows, seed):
    """Write a file for each experiment in the folder `name`, and return their paths as one text."""
    paths = [f"{name}/e{number}.csv" for number in range(len(_EXPERIMENTS[network]))]
    for path, done in zip(paths, _EXPERIMENTS[network], strict=True):
        command(f"simulate {network} --rows {rows} --seed {seed} {done} --out {path}")
    return " ".join(paths)


def score(result, network):
    """The CSV text of new rows' likelihoods."""
    return command(f"score {result} {simulate(network, 'test', 4, seed=1)}")


def run_case(name):
    """Learn, score and compare in the working directory, and return the folder of outputs."""
    (network, options), out = CASES[name], Path("out")
    command(f"learn {simulate(network, 'train', 400, seed=0)} --targets target {options} --out out")
    (out / "scores.csv").write_text(score(out, network))
    (out / "compared.csv").write_text(command(f"compare out {network}"))
    return out


if __name__ == "__main__":
    for case in sys.argv[1:] or CASES:
        folder = expected(case) if sys.argv[1:] else RECORDED / case
        folder.mkdir(parents=True)
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            for file in run_case(case).iterdir():
                if file.name in KEPT or (file.name == "result.json" and case.startswith("asia")):
                    shutil.copy(file, folder)
