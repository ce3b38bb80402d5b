import re
import shutil
from itertools import product

import numpy as np
import pandas as pd
import pytest
import yaml

from multibn import InputError
from multibn.studies.claims.paired import paired_tests
from multibn.studies.claims.statements import judge_interventions, judge_synthetic
from multibn.studies.fmri.fmri_tables import accuracy_table, summarise_fmri
from multibn.studies.reporting.conclusions import carries_over
from multibn.studies.reporting.documents import write_sections
from multibn.studies.reporting.main_report import add_fmri_verdicts, update_front, write_main_report
from multibn.studies.reporting.markers import fill

PAGES = ["docs/reproduction.md", "docs/measurements.md", "README.md"]


def made_up(measures, **levels):
    """Each method's measures are its position in the list, plus one."""
    table = pd.DataFrame(product(*levels.values()), columns=list(levels))
    return table.assign(**dict.fromkeys(measures, 1.0 + pd.factorize(table["method"])[0]))


def made_up_multiverse(claims):
    """The best reading holds but for L1, which needs a departure. Fresh seeds overturn L2."""
    verdicts = claims[["id", "claim", "measure"]].assign(effect=0.5, ci_low=0, ci_high=1)
    study = np.where(claims["id"].str.startswith("L"), "interventions", "contexts")
    best = np.where(claims["id"] == "L1", "partly", "reproduced")
    fresh = np.where(claims["id"] == "L2", "inconclusive", best)
    settings = [
        (1, "adjusted", False, False, "contradicted", None),
        (2, "plain", False, True, best, fresh),
        (3, "plain", True, False, "reproduced", None),
    ]
    keys = ["setting", "df", "departure", "chosen", "verdict", "confirmed"]
    rows = (verdicts.assign(study=study, **dict(zip(keys, s, strict=True))) for s in settings)
    return pd.concat(rows, ignore_index=True)


@pytest.fixture(scope="module")
def tables():
    holdout = ["holdout_score", "holdout_loglik"]
    runs = {"sample_size": [50, 100], "replicate": [1, 2]}
    searches = ["independent", "global", "multitask", "smooth"]
    first = made_up(
        ["shd", "false_adjacencies"],
        network=["<b>|"],
        **runs,
        method=["naive-merging", "order-search", "s-merging", "basic"],
    )
    second = made_up(
        [*holdout, "edit_distance"], design=["all"], conditions=[2], **runs, method=searches
    )
    fmri = made_up(
        [*holdout, "accuracy", "training_samples", "chance"],
        subject="ab",
        half=[1, 2],
        context=["on"],
        method=["smooth-sharing", *searches, "empty"],
    )
    first["extendable"], second["smoothing"] = True, 1
    claims = judge_synthetic(first, second)
    varied = claims.assign(verdict=np.where(claims.id == "L1", "partly", claims.verdict))
    ours = fmri[fmri["method"] == "smooth"].assign(method="posterior")
    real = summarise_fmri(pd.concat([fmri, ours]), "a")
    return real | {
        "sensitivity_real": real["claims_real"].assign(setting="default"),
        "claims_real_measured": real["claims_real"].replace("reproduced", "partly"),
        "fmri_accuracy": accuracy_table({"bins": fmri}),
        "continuous": first,
        "claims_continuous": judge_interventions(first),
        "sachs_raw": pd.DataFrame(
            {"files": [9, 9, 14, 14], "method": ["ours", "theirs"] * 2, "shd": [1, None, 2, None]}
        ).assign(skipped=[None, "it is absent"] * 2),
        "contexts": second,
        "claims": claims,
        "interventions": first,
        "cube_growth_paired": pd.DataFrame(paired_tests(second, "smooth")),
        "sensitivity": pd.concat(
            [claims.assign(setting="default"), varied.assign(setting="df=plain")]
        ),
        "multiverse": made_up_multiverse(claims[claims["verdict"] != "not run"]),
        "sachs": pd.DataFrame({"method": ["basic"], "shd": [3]}),
    }


@pytest.fixture(scope="module")
def config(root):
    return yaml.safe_load((root / "config.yaml").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def sections(tables, config):
    return write_sections(tables, config)


def test_sentences_are_computed_from_the_tables(sections):
    assert "a ratio of **0.667**. By network it is 0.67 on" in sections["order-search"]
    assert "Of these 6 intervals, 4 lie above zero and 2 below." in sections["cube-growth"]
    simulated, real = sections["conclusion-depends"].split("\n\n")
    assert "a verdict on L1, but not on L2, L3" in simulated and simulated.endswith("df=plain.")
    assert real.endswith("No setting that was varied changes a verdict.")


def test_measurements_are_set_beside_the_papers_verdicts(sections):
    assert "9 verdicts on measurements, 9 agree" in sections["continuous"]
    assert "(O7, by accuracy) is partly, and on bins reproduced." in sections["fmri-measured"]
    assert "| bins | smooth | 5.00 | 3.50 | -1.00 [-1.00, -1.00] |" in sections["fmri-accuracy"]
    assert sections["sachs-raw"].endswith("| ours | 1 | 2 |\n\ntheirs was skipped: it is absent.")
    assert sections["netsim-pooled"].startswith("Not run")


def test_verdicts_are_sorted_into_sections(sections):
    assert "| L1 |" in sections["holds"] and "| L1 |" not in sections["fails"]
    assert "| reproduced | partly with df=plain |" in sections["depends"]
    assert re.search(r"\| O7 [^|]+ \| ✅ reproduced \|  \|  \|", sections["verdicts"])


def test_the_headlines_count_fresh_verdicts_and_keep_departures_apart(sections):
    first = sections["headlines"].splitlines()[0]
    assert "reproduces 5 on fresh seeds (df: plain)" in first
    assert first.endswith("lower SHD than Basic” (holds only under a departure).")
    assert re.search(r"\| L1 .* \| 🟡 partly \| 0 of 2 \|", sections["verdicts"])


@pytest.mark.parametrize("name", PAGES)
def test_every_marked_part_of_a_page_is_generated(sections, root, tmp_path, name):
    page = shutil.copy(root / name, tmp_path / "page.md")
    marked = re.findall(r"<!-- ([\w-]+) -->", page.read_text(encoding="utf-8"))
    fill(page, sections)
    assert marked and all(sections[part] in page.read_text(encoding="utf-8") for part in marked)


def test_only_the_text_between_markers_changes(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("mine\n<!-- a -->\nstale\n<!-- /a -->\nmine too\n")
    for _ in range(2):
        fill(page, {"a": r"fresh \1"})
    assert page.read_text() == "mine\n<!-- a -->\n\nfresh \\1\n\n<!-- /a -->\nmine too\n"
    page.write_text("no markers")
    with pytest.raises(InputError, match="to write between"):
        fill(page, {"a": ""})


@pytest.mark.parametrize(
    ("verdicts", "answer"),
    [
        (["reproduced", "reproduced"], "Yes.* 1 agree"),
        (["reproduced", "contradicted"], "In part.* 2 agree"),
        (["reproduced", "not run"], "In part"),
        (["inconclusive", "contradicted"], "No\\."),
        (["inconclusive", "not run"], "Undecided"),
        (["not run", "not run"], "Not run"),
    ],
)
def test_whether_the_conclusion_carries_over_follows_the_verdicts(verdicts, answer):
    parts = pd.DataFrame({"id": ["L1", "L2"], "claim": "", "measure": "shd"})
    original = parts.assign(verdict=["reproduced", "contradicted"])
    assert re.match(answer, carries_over(parts.assign(verdict=verdicts), original))


@pytest.fixture
def report(tables, config, tmp_path):
    shown = {name: tables[name] for name in ("claims", "interventions", "contexts")}
    shown |= {
        "continuous": shown["interventions"],
        "claims_continuous": judge_interventions(shown["interventions"]),
    }
    figures = {"figure": (b"png", "What to see"), "oyen_fig3": (b"png", "The main figure")}
    write_main_report(tmp_path / "report.html", config, shown, figures)
    return tmp_path / "report.html"


def test_the_verdicts_on_fmri_replace_their_placeholders_once(tables, report, tmp_path):
    tables["claims_real"].to_csv(table := tmp_path / "claims_real.csv", index=False)
    assert re.search(r"<td>O7</td>.*\n.*>not run<", report.read_text(encoding="utf-8"))
    add_fmri_verdicts(report, table)
    page, stamp = report.read_text(encoding="utf-8"), report.stat().st_mtime_ns
    assert re.findall(r"<td>O7</td>.*\n.*>(\w+)</span", page) == ["reproduced"]
    assert "<li><b>Holds:</b> “On fMRI, Smooth predicts" in page
    add_fmri_verdicts(report, table)
    assert report.stat().st_mtime_ns == stamp


def test_the_front_of_the_report_gains_the_multiverse(tables, report, tmp_path):
    claims, multiverse = tmp_path / "claims.csv", tmp_path / "multiverse.csv"
    tables["claims"].to_csv(claims, index=False)
    update_front(report, claims, multiverse)
    assert "fresh seeds" not in report.read_text(encoding="utf-8")
    tables["multiverse"].to_csv(multiverse, index=False)
    update_front(report, claims, multiverse)
    page = report.read_text(encoding="utf-8")
    assert "reproduces 5 on fresh seeds" in page and "0 of 2" in page


def test_the_report_leads_with_figures_and_verdicts_and_keeps_names_as_text(report):
    page = report.read_text(encoding="utf-8")
    parts = ["Of 8 claims", "The main figure", 'class="overview"', "<details", "<b>Holds:</b>"]
    parts += ["For: &lt;b&gt;|", "What to see", "mean SHD", "Seed 0", "numba"]
    assert [page.index(part) for part in parts] == sorted(page.index(part) for part in parts)
    assert page.count("<details") == page.count("</details>")
    assert "<b>|" not in page and not re.search(r'(src|href)="(?!data:)', page)
