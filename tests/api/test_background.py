import pandas as pd
import pytest
from answer_examples import linear_chain
from series_examples import read_for

import multibn
from multibn import InputError
from multibn.learners.methods import ROW_METHODS


@pytest.fixture(scope="module")
def data():
    return multibn.read(linear_chain(500))


def arcs(result):
    table = result.edges()
    return {
        a + "->"[directed] + b for a, b, directed in table[["from", "to", "directed"]].to_numpy()
    }


def tetrad(tmp_path, tiers, rest=""):
    (path := tmp_path / "known.txt").write_text(f"/knowledge\naddtemporal\n\n{tiers}\n\n{rest}")
    return path


@pytest.mark.parametrize("method", ROW_METHODS)
def test_tiers_direct_edges_for_every_method(method):
    data = read_for(method, linear_chain(500))
    assert arcs(multibn.learn(data, method, tiers=[["C"], ["b"], ["a"]])) == {"c>b", "b>a"}


def test_a_variable_in_no_tier_is_free(data):
    assert arcs(multibn.learn(data, tiers="b; c")) in ({"a-b", "b>c"}, {"b-a", "b>c"})


@pytest.mark.parametrize("method", ROW_METHODS)
def test_a_ban_within_a_tier_allows_parents_from_earlier_ones(method, tmp_path):
    data = read_for(method, linear_chain(500))
    found = arcs(multibn.learn(data, method, knowledge=tetrad(tmp_path, "1 a\n2* b c")))
    assert "a>b" in found
    assert not any({"b", "c"} <= set(arc) for arc in found)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_both_formats_say_the_same(data, tmp_path, encoding):
    table = tmp_path / "known.csv"
    table.write_text(
        "Variable;Tier;From;To;Kind\nc;1;;;\nb;2;;;\n;;d;a;Required\n;;a;b;forbidden\n", encoding
    )
    text = tetrad(tmp_path, "1 c\n2 b", "forbiddirect\na b\n\nrequiredirect\nd a")
    text.write_text(text.read_text(), encoding, newline="\r\n")
    for source in (table, text):
        assert arcs(multibn.learn(data, knowledge=source)) == {"c>b", "b>a", "d>a"}


def test_every_unknown_name_is_named(data, tmp_path):
    table = pd.DataFrame({"variable": ["one", "a", "two", "three"], "tier": [1, 1, 2, 2]})
    for options in (
        {"knowledge": tetrad(tmp_path, "1 one a\n2 two", "forbiddirect\nthree a")},
        {"knowledge": table},
        {"tiers": "one, a; two, three"},
    ):
        with pytest.raises(InputError, match="'one', 'two', 'three'"):
            multibn.learn(data, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tiers": [["a"], ["a", "b"]]}, "two tiers hold 'a'"),
        ({"tiers": [["a"], ["b"]], "require": "b->a"}, "'b' -> 'a': 'a' is in an earlier tier"),
        (
            {
                "knowledge": pd.DataFrame(
                    {"from": "a", "to": "b", "kind": ["required", "forbidden"]}
                )
            },
            "'a' -> 'b'",
        ),
    ],
)
def test_contradictions_are_refused(data, options, message):
    with pytest.raises(InputError, match=message):
        multibn.learn(data, **options)
