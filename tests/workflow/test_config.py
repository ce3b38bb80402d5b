import pytest
import yaml
from snakemake.utils import update_config

from multibn import InputError
from multibn.learners.options import Options
from multibn.studies.workflow import fingerprints as sources
from multibn.studies.workflow.config import check_config
from multibn.studies.workflow.plan import name_networks, plan_studies
from multibn.studies.workflow.repeated_keys import refuse_repeated_keys


@pytest.fixture
def check(root, config):
    def check(changes):
        update_config(config, changes)
        check_config(config, root / "workflow/schemas")
        return config

    return check


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sead: 1", "unknown key 'sead': did you mean 'seed'"),
        ("contexts: {sample_size: [10]}", "'contexts.sample_size': did you mean 'sample_sizes'"),
        ("fmri: {bin: 2}", "unknown key 'fmri.bin'"),
        ("interventions: {sample_sizes: [50, -5]}", "interventions.sample_sizes: -5 is less"),
        ("interventions: {sample_sizes: [50, 50]}", "interventions.sample_sizes: .* non-unique"),
        ("interventions: {replicates: 2.0}", "interventions.replicates: 2.0 is not"),
        ("interventions: {df: adjust}", "interventions.df: 'adjust' is not one of"),
        ("interventions: {methods: [s-mergin]}", "interventions.methods: .*'s-mergin'"),
        ("interventions: {methods: ['gone.py:learn']}", "interventions.methods: .*gone.py"),
        ("interventions: {networks: [alarn]}", "interventions.networks: unknown network 'alarn'"),
        ("interventions: {networks: [gone.bif]}", "interventions.networks: .*gone.bif"),
        ("interventions: {networks: [cancer]}", "'cancer' has 5 variables"),
        ("interventions: {networks: [asia, ASIA]}", "'asia' has the same name as another"),
        ("interventions: {networks: [ecoli70], test: pearson}", "'ecoli70' is continuous"),
        ("continuous: {targets: 45}", "continuous.networks: .*'magic-niab' has 44"),
        ("contexts: {methods: [s-merging]}", "contexts.methods: 's-merging' needs targets"),
        ("contexts: {methods: [{label: a}]}", "missing key 'contexts.methods.name'"),
        ("contexts: {methods: [{name: smooth, label: global}]}", "'global', another method"),
        ("contexts: {methods: [{name: smooth, options: {df: plain}}]}", "smooth option 'df'"),
        ("contexts: {methods: [{name: smooth, options: {folds: 1}}]}", "option folds must be"),
        ("contexts: {methods: [smooth, {name: smooth, options: {ess: 1}}]}", "its own label"),
        ("rivals: {networks: [{variables: 90, density: 0.5}]}", "rivals.networks: .* density"),
        ("contexts: {smoothing: 1.5}", "contexts.smoothing: 1.5"),
        ("contexts: {smoothing: auto}", "contexts.smoothing: 'auto'"),
        ("contexts: {smoothness: .nan}", "contexts.smoothness: nan"),
        ("contexts:", "contexts: None is not of type 'object'"),
        ("multiverse: {contexts: {choices: {ess: [1, 0]}}}", "multiverse.contexts.choices.ess: 0"),
        ("multiverse: {contexts: {choices: {move: [single]}}}", "did you mean 'moves'"),
        ("multiverse: {contexts: {choices: {moves: single}}}", "not of type 'array'"),
        ("sensitivity: {settings: [contexts: {ess: 0}]}", "sensitivity.settings.contexts.ess: 0"),
        ("sensitivity: {settings: [contexts: {replicates: 2}]}", "'replicates' is not one of"),
        ("sensitivity: {settings: [contexts: {ess: 1, moves: single}]}", "too many"),
        ("sensitivity: {settings: [interventions: {targets: 30}]}", "'insurance' has 27"),
    ],
)
def test_mistakes_are_named(check, text, message):
    with pytest.raises(InputError, match=message) as caught:
        check(yaml.safe_load(text))
    assert "\n" not in str(caught.value)


def test_numbers_from_the_command_line_become_numbers(check):
    text = "contexts: {conditions: [2], smoothing: 0.2}\ninterventions: {max_conditioning: null}"
    config = check(yaml.load(text, yaml.BaseLoader))
    assert (config["contexts"]["conditions"], config["contexts"]["smoothing"]) == ([2], 0.2)
    assert config["interventions"]["max_conditioning"] is None


def test_the_manual_lists_every_key(root, config):
    manual = (root / "docs/configuration.md").read_text(encoding="utf-8")
    sections = ("interventions", "contexts", "continuous", "cube_growth", "sensitivity", "rivals")
    keys = [*config, *(key for section in sections for key in config[section])]
    assert [key for key in keys if f"`{key}`" not in manual] == []


def test_each_sensitivity_setting_changes_one_stage_of_one_study(check):
    studies = plan_studies(check({}))
    changed = [study for study in studies.values() if study.setting not in (None, "default")]
    assert len(changed) == 14
    for study in changed:
        baseline = studies[f"sensitivity/{study.kind}-default"]
        batch = next(iter(study.batches))
        resamples = study.sampling(batch) != baseline.sampling(batch)
        assert resamples == (study.options == baseline.options) == (study.samples == study.name)
        assert "order-search" not in study.settings["methods"]
        assert (Options(**study.options).sharing == 0) == (study.kind == "contexts")


def test_jobs_cover_each_replicate_once(check):
    config = check({"replicates_per_job": 4, "contexts": {"sample_sizes": [10]}})
    batches = [name for name in plan_studies(config)["contexts"].batches if "all" in name]
    assert batches == ["all-n10-r1-4", "all-n10-r5-8", "all-n10-r9-10"]


def test_only_clashing_network_files_keep_their_suffix():
    names = name_networks(["ASIA", "my/asia.bif", "my/dog.bif", "cat.bif", "cat.xmlbif"])
    assert list(names) == ["asia", "asia.bif", "dog", "cat.bif", "cat.xmlbif"]


def test_a_hash_follows_only_the_sources_that_it_names(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "PACKAGE", tmp_path)
    (tmp_path / "stats").mkdir()

    def hashes_after(name):
        (tmp_path / name).write_text("changed")
        return sources.hash_sources("stats"), sources.hash_sources()

    first, figure, kernel = map(hashes_after, ["stats/a.py", "figure.py", "stats/b.py"])
    assert first[0] == figure[0] != kernel[0]
    assert len({first[1], figure[1], kernel[1]}) == 3


def test_every_deleted_key_is_named(root, config):
    config["interventions"]["networks"] = ["asia"]
    # The first release had none of these.
    for section in (
        "rivals",
        "continuous",
        "sachs_raw",
        "netsim",
        "multiverse",
        "screens",
        "hidden",
        "robustness",
    ):
        del config[section]
    check_config(config, root / "workflow/schemas")
    for section in ("", "interventions", "contexts", "cube_growth", "sensitivity"):
        keys = config[section] if section else config
        for key in list(keys):
            value, path = keys.pop(key), f"{section}.{key}".lstrip(".")
            with pytest.raises(InputError, match=f"missing key '{path}'"):
                check_config(config, root / "workflow/schemas")
            keys[key] = value


def test_a_repeated_key_is_named_with_its_lines(tmp_path):
    (tmp_path / "mine.yaml").write_text("ess: 1\ncontexts:\n  ess: 1\n  folds: 2\n  ess: 3\n")
    with pytest.raises(InputError, match=r"repeated key 'contexts.ess': .* lines 3 and 5"):
        refuse_repeated_keys([tmp_path / "mine.yaml"])


def test_each_method_gets_its_own_options(check, root):
    takes, lacks = (
        f"{root}/examples/my_learner.py:chow_liu",
        "multibn.studies.rivals.peers:pgmpy_pc",
    )
    strict = {"name": "Basic", "label": "strict", "options": {"significance": "0.01"}}
    tuned = {"name": takes, "label": "tuned", "options": {"min_gain": 5}}
    section = {
        "methods": ["basic", strict, takes, lacks, tuned],
        "learner_options": {"min_gain": 2},
    }
    entries = plan_studies(check({"interventions": section}))["interventions"].methods
    assert [entry["label"] for entry in entries] == ["basic", "strict", takes, lacks, "tuned"]
    assert [entry["options"]["significance"] for entry in entries[:2]] == [0.05, 0.01]
    assert [entry["options"].get("min_gain") for entry in entries[2:]] == [2, None, 5]
    with pytest.raises(InputError, match="learner_options has 'min_gain', not taken by"):
        check({"interventions": {"methods": [lacks]}})
