import errno
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pandas as pd
import pytest
from matplotlib import rc_context
from matplotlib.text import Text

import multibn
from multibn.api import saving
from multibn.results.stored import scratch
from multibn.results.stored.folder import check_replaceable, replacing


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


@pytest.fixture
def saved(by_knockout, tmp_path):
    by_knockout.save(tmp_path)
    return tmp_path


@pytest.mark.parametrize(("name", "table"), [("by_dose", "doses"), ("by_knockout", "knockouts")])
def test_save_then_load_gives_the_same_result_and_the_same_files(name, table, request, tmp_path):
    result, rows = request.getfixturevalue(name), request.getfixturevalue(table)
    result.save(tmp_path / "first")
    loaded = multibn.load(tmp_path / "first")
    pd.testing.assert_frame_equal(loaded.edges(), result.edges())
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "first" / "edges.csv"), result.edges())
    assert loaded.log_likelihood(rows).equals(result.log_likelihood(rows))
    assert loaded.predict_context(rows).equals(result.predict_context(rows))
    loaded.save(tmp_path / "second")
    assert contents(tmp_path / "second") == contents(tmp_path / "first")


@pytest.mark.filterwarnings("ignore::multibn.DataWarning")
def test_a_loaded_result_cuts_new_rows_where_training_did(knockouts, tmp_path):
    table = knockouts[["X", "Y"]].assign(Y=knockouts["Y"] + knockouts.index % 97 / 100)
    result = multibn.learn(multibn.read(table, bins=3))
    result.save(tmp_path)
    assert multibn.load(tmp_path).log_likelihood(table[:9]).equals(result.log_likelihood(table)[:9])
    assert "Binning can add edges" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_files_do_not_depend_on_the_thread_count(knockouts, tmp_path):
    for threads in (1, 3):
        data = multibn.read(knockouts[::8], targets="ko")
        multibn.learn(data, bootstrap=6, threads=threads).save(tmp_path / str(threads))
    assert contents(tmp_path / "1") == contents(tmp_path / "3")


def test_the_files_and_the_plot_need_no_latex_under_usetex(by_dose, tmp_path):
    by_dose.save(tmp_path / "plain")
    with rc_context({"text.usetex": True, "font.size": 20, "savefig.bbox": "tight"}):
        by_dose.save(tmp_path / "styled")
        figure = by_dose.plot()
        figure.savefig(tmp_path / "plot.png")
    assert contents(tmp_path / "styled") == contents(tmp_path / "plain")
    assert not any(text.get_usetex() for text in figure.legends[0].findobj(Text))


def test_a_result_without_edges_is_saved(knockouts, tmp_path):
    result = multibn.learn(multibn.read(knockouts[["A", "X"]]))
    result.save(tmp_path)
    assert (tmp_path / "edges.csv").read_text() == "context,from,to,directed\n"
    assert multibn.load(tmp_path).edges().empty


def test_a_new_save_leaves_nothing_stale_and_keeps_other_files(by_dose, by_knockout, tmp_path):
    by_dose.save(tmp_path / "used")
    own = {"notes.txt": b"mine", "networks/mine.svg": b"mine too"}
    for name, text in own.items():
        (tmp_path / "used" / name).write_bytes(text)
    by_knockout.save(tmp_path / "used")
    by_knockout.save(tmp_path / "fresh")
    assert contents(tmp_path / "used") == contents(tmp_path / "fresh") | own


@pytest.mark.parametrize("name", ["edges.csv", "result.json"])
def test_someone_elses_file_is_never_overwritten(name, by_knockout, tmp_path):
    (tmp_path / name).write_text("{}")
    with pytest.raises(multibn.InputError, match=f"{name}.*choose another --out"):
        by_knockout.save(tmp_path)
    assert contents(tmp_path) == {name: b"{}"}


def test_a_list_of_files_cannot_make_a_save_remove_others(by_knockout, tmp_path):
    (tmp_path / "out").mkdir()
    others = ["../edges.csv", "notes.txt"]
    for name in others:
        (tmp_path / "out" / name).touch()
    (tmp_path / "out/result.json").write_text(json.dumps({"format_version": 1, "files": others}))
    by_knockout.save(tmp_path / "out")
    assert all((tmp_path / "out" / name).exists() for name in others)


def test_a_full_disk_leaves_the_earlier_result(saved, by_dose, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(saved)
    monkeypatch.setattr(saving, "stored_text", full)
    with pytest.raises(multibn.InputError, match=r"cannot save in .*No space left"):
        by_dose.save(saved)
    assert contents(saved) == before


@pytest.mark.parametrize("step", [3, 6, 9])
def test_an_interruption_while_files_are_moved_is_undone(step, saved, knockouts, monkeypatch):
    def replace(path, target, steps=count(), move=Path.replace):  # noqa: B008
        if next(steps) == step:
            raise KeyboardInterrupt
        return move(path, target)

    before = contents(saved)
    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(KeyboardInterrupt):
        multibn.learn(multibn.read(knockouts[["X", "Y"]])).save(saved)
    assert contents(saved) == before


def test_a_save_clears_up_after_a_killed_one_and_spares_a_running_one(
    saved, by_knockout, monkeypatch
):
    monkeypatch.setattr(scratch, "_WAIT_SECONDS", 0.1)
    before = contents(saved)
    program = (
        "import pathlib, sys\n"
        "from multibn.results.stored.folder import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])) as place:\n"
        "    print(place, flush=True)\n"
        "    input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program, saved], **pipes) as other:
        place = Path(other.stdout.readline().strip())
        with pytest.raises(multibn.InputError, match="another save is using"):
            by_knockout.save(saved)
        assert place.name == "new" and place.is_dir()
        other.kill()
        other.wait()
    assert place.is_dir()
    by_knockout.save(saved)
    assert contents(saved) == before


def test_saves_into_one_folder_take_turns(tmp_path):
    def save(number):
        files = ["edges.csv", f"networks/{number}.dot"]
        check_replaceable(tmp_path)
        with replacing(tmp_path) as place:
            for name in files:
                (place / name).write_text(str(number))
            (place / "result.json").write_text(json.dumps({"format_version": 1, "files": files}))
            time.sleep(0.02)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(save, range(8)))
    last = (tmp_path / "edges.csv").read_text()
    assert set(contents(tmp_path)) == {
        "edges.csv",
        "result.json",
        "networks",
        f"networks/{last}.dot",
    }


def test_a_damaged_or_newer_file_gets_one_clear_line(saved):
    text = (saved / "result.json").read_text()
    damages = {
        "upgrade multibn": text.replace('"format_version": 3', '"format_version": 4'),
        "damaged, or not a multibn result": text[:500],
        "no valid format_version": "[]",
        "'parameters' is missing": text.replace('"parameters"', '"other"'),
        "'Q' is missing or unknown": text.replace('["A", "B", true]', '["A", "Q", true]'),
        "a DAG has a cycle": text.replace('"dag": [', '"dag": [["C", "A"], '),
        "'A' is not a distribution": text.replace('"probabilities": [[0.', '"probabilities": [[1.'),
        "damaged: the mechanism of 'A' cannot reshape": text.replace(
            '"A": ["0", "1"]', '"A": ["0"]'
        ),
    }
    for message, damaged in damages.items():
        (saved / "result.json").write_text(damaged)
        with pytest.raises(multibn.InputError, match=message):
            multibn.load(saved)
    with pytest.raises(multibn.InputError, match="cannot read the saved result"):
        multibn.load(saved / "networks")
