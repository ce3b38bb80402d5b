"""Running the real workflow, on tiny configs, in temporary directories."""

import copy
import os
import subprocess
import sys

import pandas as pd
import pytest
import yaml
from snakemake.utils import update_config

TINY = {
    "interventions": {"networks": ["asia", "SACHS"], "sample_sizes": [100], "replicates": 3},
    "contexts": {
        "conditions": [1, 2],
        "sample_sizes": [50],
        "scarce_sample_sizes": [0],
        "other_rows": 100,
        "test_rows": 200,
        "replicates": 3,
        "variables": 5,
        "dirichlet": 1,
    },
    "continuous": {
        "networks": [{"variables": 8, "density": 0.3, "states": "continuous"}],
        "sample_sizes": [100],
    },
    "cube_growth": {"conditions": [2, 3], "sample_sizes": [25]},
}


class Workflow:
    def __init__(self, root, folder):
        self.root, self.folder = root, folder
        self.results = folder / "results"
        self.config = copy.deepcopy(TINY)

    def configure(self, **changes):
        update_config(self.config, changes)

    def start(self, *arguments, cores=2, hash_seed=0):
        (self.folder / "tiny.yaml").write_text(yaml.safe_dump(self.config))
        command = [sys.executable, "-m", "snakemake", "--snakefile", self.root / "Snakefile"]
        return subprocess.Popen(
            [*command, "--configfile", "tiny.yaml", "--cores", str(cores), *arguments],
            cwd=self.folder,
            env=os.environ | {"PYTHONHASHSEED": str(hash_seed)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, succeeds=True, **how):
        process = self.start(*arguments, **how)
        output, _ = process.communicate()
        assert (process.returncode == 0) == succeeds, output
        return output

    def table(self, name):
        return pd.read_csv(self.results / "tables" / f"{name}.csv")

    def table_bytes(self):
        """Of the tables that every run must agree on."""
        paths = self.results.glob("tables/*.csv")
        return {path.name: path.read_bytes() for path in paths if path.stem != "runtime"}

    def stamps(self):
        """When each result was written, logs aside."""
        paths = {
            path.relative_to(self.results).as_posix(): path for path in self.results.rglob("*.*")
        }
        return {
            name: path.stat().st_mtime_ns
            for name, path in paths.items()
            if path.is_file() and not name.startswith("logs/")
        }


@pytest.fixture(scope="session")
def new_workflow(root, tmp_path_factory):
    """Unless it `compiles`, a workflow skips the jobs that only fill the shared kernel cache."""

    def new(compiles=False):
        workflow = Workflow(root, tmp_path_factory.mktemp("workflow"))
        if not compiles:
            (workflow.results / "kernels").mkdir(parents=True)
            for study in ("interventions", "contexts"):
                (workflow.results / f"kernels/{study}.compiled").touch()
        return workflow

    return new


@pytest.fixture
def config(root):
    """The shipped config, to change at will."""
    return yaml.safe_load((root / "config.yaml").read_text(encoding="utf-8"))
