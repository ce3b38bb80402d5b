import numpy as np
import pandas as pd
import pytest
from screen_examples import random_slopes, simulate, singles

import multibn
from multibn.studies.screens.screen_figure import draw_screens
from multibn.studies.screens.screen_files import FRANGIEH_COPY, frangieh_table
from multibn.studies.screens.screen_measures import measure_screen
from multibn.studies.workflow.entries import plan_entries

RIVALS = """
def absent(data, *, seed): ...
absent.requires = ["no_such_package"]

def endless(data, *, seed):
    while True: ...
"""
pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")


def test_rivals_that_cannot_run_are_skipped_by_name(tmp_path):
    (file := tmp_path / "rivals.py").write_text(RIVALS)
    rivals = [{"name": f"{file}:{name}", "label": name} for name in ("absent", "endless")]
    rng = np.random.default_rng(0)
    data = multibn.read(simulate(random_slopes(8, rng), singles(8), rng), targets="target")
    entries = plan_entries(["screen", *rivals], {"seed": 0}, {})
    table = pd.DataFrame(measure_screen(data, entries, {"halves": 2, "time_limit": 0.1}, 0))
    assert table.set_index("method")["skipped"].dropna().to_dict() == {
        "absent": "no_such_package is not installed",
        "endless": "stopped at the limit of 0.1 s",
    }
    assert table["confirmed"].isna().tolist() == [False, True, True, False, False]
    assert table["confirmed"][0] > table["confirmed"].iloc[-1]
    texts = [text.get_text() for text in draw_screens(table.assign(screen="x")).axes[0].texts]
    assert texts.count("skipped") == 2


def test_frangieh_is_joined_from_the_originals_layout_and_checked(shared, tmp_path):
    expected = frangieh_table(shared / "data")
    cells = pd.read_parquet(shared / "data" / FRANGIEH_COPY)
    genes, folder = list(cells.columns[1:]), tmp_path / "perturb_seq/frangieh"
    for name, targets in {"training_data": range(55), "validation_data": range(55, 61)}.items():
        (part := folder / "ifn" / name).mkdir(parents=True)
        np.save(part / "intervention-set.npy", [[target] for target in targets])
        for number, target in enumerate(targets):
            block = cells.loc[cells["knockout"] == genes[target], genes]
            np.save(part / f"dataset-{number}.npy", block.to_numpy(float))
    pd.DataFrame({"Genes": genes}).to_csv(folder / "genes.csv", index=False)
    pd.testing.assert_frame_equal(frangieh_table(tmp_path), expected)
    np.save(part / "dataset-5.npy", block.to_numpy() + 1)
    with pytest.raises(multibn.InputError, match="does not hold the expected cells"):
        frangieh_table(tmp_path)
