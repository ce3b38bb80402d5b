"""Kernels must do what Python does, and the cache must never run stale or damaged code."""

import os
import pickle
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from multibn import jit
from multibn.arrays import Floats

CALLER = """
from toy.jit import entry
from toy.stats.callee import value

@entry
def caller():
    return value()

@entry
def ask(thing):
    return thing.answer()

@entry
def element(vector):
    return vector[value()]
"""
CALLEE = """
from toy.jit import inner
from toy.stats.constants import VALUE

@inner
def value():
    return VALUE
"""
REPORT = "from toy.stats.caller import caller as f; print(f(), len(f.stats.cache_hits))"
FOREIGN = """
from typing import NamedTuple
from toy.jit import inner
from toy.stats.caller import ask

class Thing(NamedTuple):
    number: int

    @inner
    def answer(self):
        return self.number + {}

print(ask(Thing(1)))
"""


@pytest.fixture
def toy(tmp_path):
    """Start a process in a toy package. It prints a value, and whether the cache supplied it."""
    kernels = tmp_path / "here" / "toy" / "stats"
    kernels.mkdir(parents=True)
    source = Path(jit.__file__).parent
    shutil.copytree(source, kernels.parent / "jit", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(source.with_name("arrays.py"), kernels.parent)
    (kernels / "caller.py").write_text(CALLER)
    (kernels / "callee.py").write_text(CALLEE)

    def start(value=None, folder="here", program=REPORT, **settings):
        if value is not None:
            (kernels / "constants.py").write_text(f"VALUE = {value}")
        settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | settings
        command = [sys.executable, "-B", "-c", program]
        return subprocess.Popen(
            command, cwd=tmp_path / folder, env=settings, stdout=subprocess.PIPE, text=True
        )

    return start


def printed(process):
    return process.communicate()[0].split()


def test_the_cache_follows_what_a_kernel_imports_and_nothing_else(toy, tmp_path):
    assert [printed(process)[0] for process in (toy(1), toy())] == ["1"] * 2
    for unrelated in ("errors.py", "stats/new_score.py"):
        (tmp_path / "here" / "toy" / unrelated).write_text("CHANGED = True")
    shutil.copytree(tmp_path / "here", tmp_path / "there", copy_function=shutil.copy)
    assert printed(toy(folder="there")) == ["1", "1"]
    assert printed(toy(2)) == ["2", "0"]
    assert printed(toy(NUMBA_CPU_NAME="generic")) == ["2", "0"]
    assert len(list((tmp_path / "cache").glob("*/*"))) == 3
    assert not list((tmp_path / "here").rglob("__pycache__"))


def test_a_damaged_file_is_rebuilt(toy, tmp_path):
    printed(toy(4))
    (file,) = (tmp_path / "cache").glob("*/*")
    for damaged in (b"", file.read_bytes()[:-99] + bytes(99)):
        file.write_bytes(damaged)
        assert printed(toy()) == ["4", "0"]
    assert printed(toy()) == ["4", "1"]


def test_kernels_run_where_no_cache_can_be_written(toy, tmp_path):
    (tmp_path / "file").touch()
    assert printed(toy(3, NUMBA_CACHE_DIR=str(tmp_path / "file" / "cache"))) == ["3", "0"]


def test_code_from_outside_the_package_is_never_stale(toy):
    assert [printed(toy(0, program=FOREIGN.format(step))) for step in (1, 2)] == [["2"], ["3"]]


def test_bounds_checks_catch_an_index_past_the_end(toy):
    program = "import numpy, toy.stats.caller as toy; print(toy.element(numpy.ones(9)[:3]))"
    assert printed(toy(3, program=program, NUMBA_BOUNDSCHECK="0")) == ["1.0"]
    assert printed(toy(program=program, NUMBA_BOUNDSCHECK="1")) == []


def index_and_loop(table, out, start, stop, step):
    for element in table[-1, 1][start:stop]:
        out[0] = 3 * out[0] + element
    block = table[1, start:stop]
    for row in range(len(block)):
        out[1] += block[row, -2] * (row + 1)
    for turn in range(start, stop, step):
        out[2] = 3 * out[2] + turn
    out[-1] = len(table[start:]) + 10 * len(table[:stop]) + 100 * block.size


def test_indexing_slicing_and_ranges_are_those_of_python():
    kernel, table = jit.entry(index_and_loop), np.arange(60).reshape(3, 4, 5)
    for ends in product(range(-7, 8), range(-7, 8), (-2, -1, 1, 3)):
        expected, found = np.zeros((2, 4), dtype=np.int64)
        index_and_loop(table, expected, *ends)
        kernel(table, found, *ends)
        assert found.tolist() == expected.tolist()


class Summary:
    @jit.virtual
    def of_values(self, values: Floats) -> float:
        return values[0]


class SummaryHandle(jit.Handle):
    interface = Summary


class Weighted(NamedTuple):
    weights: Floats

    @jit.inner
    def of_values(self, values):
        if len(values) != len(self.weights):
            raise ValueError("lengths differ")
        return values[0] * self.weights[0] + values[1] * self.weights[1]


class Last(NamedTuple):
    shift: int

    @jit.inner
    def of_values(self, values):
        return values[-1] + self.shift


class Default(NamedTuple):
    shift: int


def test_one_compiled_kernel_serves_every_class_behind_a_handle():
    kernel, values = jit.entry(lambda summary, x: summary.of_values(x)), np.array([2.0, 5.0])
    assert kernel(SummaryHandle.of(Weighted(np.array([10.0, 1.0]))), values) == 25
    assert kernel(SummaryHandle.of(Last(1)), values) == 6
    with pytest.raises(ValueError, match="lengths differ"):
        kernel(SummaryHandle.of(Weighted(np.ones(3))), values)
    assert kernel(SummaryHandle.of(Default(1)), values) == 2
    assert kernel(pickle.loads(pickle.dumps(SummaryHandle.of(Weighted(values + 1)))), values) == 36
    assert len(kernel.signatures) == 1
