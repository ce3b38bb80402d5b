import re
import sys
from functools import cache

from multibn.errors import InputError
from multibn.studies.workflow.config import check_config
from multibn.studies.workflow.entries import is_plug_in
from multibn.studies.workflow.plan import CONTINUOUS, RIVALS, is_file, plan_studies
from multibn.studies.workflow.repeated_keys import refuse_repeated_keys
from multibn.studies.workflow.runtime import write_runtime
from multibn.studies.workflow.fingerprints import (
    LEARNING_CODE,
    SAMPLING_CODE,
    hash_sources,
    learner_files,
)

try:
    refuse_repeated_keys(workflow.configfiles)
    check_config(config, Path(workflow.basedir, "workflow", "schemas"))
except InputError as error:
    sys.exit(f"Error in the config: {error}")

STUDIES = plan_studies(config)
DEFAULT_RUN = ["interventions", "contexts", "cube_growth", CONTINUOUS]
SENSITIVITY = [study for study in STUDIES.values() if study.setting is not None]
SKIPPED = STUDIES[RIVALS].skipped if RIVALS in STUDIES else {}
MEASURED = {
    name: [f"results/measures/{name}/{batch}.csv" for batch in study.batches]
    for name, study in STUDIES.items()
}

# A rule takes one of these hashes as a parameter, so that it reruns when that code changes.
LIBRARY = hash_sources()
SIMULATOR = hash_sources(*SAMPLING_CODE)
LEARNERS = hash_sources(*SAMPLING_CODE, *LEARNING_CODE)

# A separate job compiles each study's kernels, by running these methods on a tiny table.
COMPILED_BY = {
    "interventions": ["basic", "order-search"],
    "contexts": ["smooth", "posterior"],
    CONTINUOUS: ["basic"],
}
KERNELS = expand("results/kernels/{kind}.compiled", kind=["interventions", "contexts"])


wildcard_constraints:
    study="|".join(map(re.escape, STUDIES)),
    batch=r"(all|scarce)-n\d+-r\d+-\d+",
    span=r"r\d+-\d+",


def studies_of(kind):
    """A wildcard constraint that admits the studies of one paper."""
    return "|".join(re.escape(name) for name, study in STUDIES.items() if study.kind == kind)


def setting(key):
    return lambda wildcards: STUDIES[wildcards.study].settings[key]


def batch_of(wildcards):
    return STUDIES[wildcards.study].batches[wildcards.batch]


def sampling(wildcards):
    return STUDIES[wildcards.study].sampling(wildcards.batch)


def training_rows(wildcards):
    return f"results/data/{STUDIES[wildcards.study].samples}/{wildcards.batch}.npz"


def test_rows(wildcards):
    return f"results/data/{STUDIES[wildcards.study].samples}/test-{batch_of(wildcards).span}.npz"


def measured_batches(wildcards):
    return MEASURED[wildcards.study]


def network_files(wildcards):
    return list(filter(is_file, STUDIES[wildcards.study].settings.get("networks", [])))


def study_kernels(wildcards):
    study = STUDIES[wildcards.study]
    return f"results/kernels/{study.name if study.name in COMPILED_BY else study.kind}.compiled"


def methods_of(wildcards):
    return STUDIES[wildcards.study].methods


def others_learners(wildcards):
    return learner_files(entry["name"] for entry in methods_of(wildcards))


def learners_hashes(wildcards):
    """Other people's learners may call any part of the library."""
    return {
        entry["label"]: LIBRARY if is_plug_in(entry["name"]) else LEARNERS
        for entry in methods_of(wildcards)
    }


def multiverse_batches(study, stems):
    spans = dict.fromkeys(batch.span for batch in study.batches.values())
    return [
        f"results/multiverse/{study.kind}/{stem}-{span}.csv" for stem in stems for span in spans
    ]


def explored_batches(wildcards):
    if not MULTIVERSE:
        sys.exit(
            "Error in the config: the multiverse has no settings, or no study has sample sizes"
        )
    return {
        kind: multiverse_batches(EXPLORED[kind], [f"data{group}" for group in range(len(groups))])
        for kind, groups in SAME_DATA.items()
    }


def netsim_entries(wildcards):
    return [entry for _, _, entries in NETSIM[wildcards.simulation] for entry in entries]


def pictured_batch(stage):
    """The file with the family that oyen_fig2 draws: the first replicate at the largest size."""
    batches = STUDIES["contexts"].batches.values()
    largest = sorted(batches, key=lambda batch: (batch.design != "all", -batch.size))[:1]
    return [f"results/{stage}/contexts/{batch.name}.npz" for batch in largest]


def name_skipped(packages):
    for label, package in packages.items():
        logger.warning(f"Skipped {label}: {package} is not installed (pip install '.[rivals]')")


@cache
def rivals_results():
    """Cached, so that it names the skipped rivals once."""
    if RIVALS not in STUDIES:
        sys.exit("Error in the config: missing key 'rivals': docs/workflow.md describes it")
    name_skipped(SKIPPED)
    return ["results/tables/rivals.csv", "results/tables/rivals_summary.csv"]


def figure_files(stems, category):
    """A plotting rule's named outputs: for each stem a PDF, and a PNG for `snakemake --report`."""
    files = {}
    for stem in stems:
        png = report(f"results/figures/{stem}.png", f"../report/{stem}.rst", category=category)
        files[stem] = [f"results/figures/{stem}.pdf", png]
    return files


def per_attempt(mem_mb=1000, runtime=10):
    """A job's memory and minutes, which grow when a cluster tries it again.

    They are not in a profile, because a user's default-resources would replace the profile's.
    """
    return {
        "mem_mb": lambda wildcards, attempt: mem_mb * attempt,
        "runtime": lambda wildcards, attempt: runtime * attempt,
    }


@cache
def measured_worlds():
    """Cached, so that it names the skipped rivals once."""
    if not WORLD_FILES:
        sys.exit("Error in the config: missing key 'robustness': docs/robustness.md describes it")
    name_skipped(missing_packages(ROBUSTNESS_RIVALS))
    return expand("results/measures/robustness/{world}.csv", world=WORLD_FILES)
