import pandas as pd
import pytest
from answer_examples import linear_chain
from series_examples import read_for

import multibn
from multibn import InputError
from multibn.api.background import read_knowledge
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


def known(tmp_path, text, variables="ABCD"):
    (path := tmp_path / "known.txt").write_text(text)
    return read_knowledge(path, [*variables])


def test_a_group_covers_every_pair_of_a_cause_and_an_effect(tmp_path):
    found = known(tmp_path, "forbiddengroup\nA B\nB C\n\nD\nA\nrequiredgroup\nB\nA D\n")
    assert found.forbid == [("A", "B"), ("A", "C"), ("B", "C"), ("D", "A")]
    assert found.require == [("B", "A"), ("B", "D")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("forbiddengroup\nA B\nrequiredgroup\nC\nD", "line 2: .* needs a line of effects"),
        ("requiredgroup\nA", "line 2: .* needs a line of effects"),
        ("addtemporal\n0 A\ntierstructure other\n0 B", "line 3: tierstructure is not read"),
    ],
)
def test_a_section_that_cannot_be_read_is_refused(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        known(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        '/knowledge comma\naddtemporal\n0 heart rate\n1 B, "C,D"\nrequiredirect\nheart rate, B',
        '/knowledge\naddtemporal\n0,"heart rate"\n1,B,"C,D"\nrequiredirect\nheart rate,B',
        '/knowledge\naddtemporal\n0 "heart rate"\n1 B\tC,D\nrequiredirect\n"heart rate" B',
    ],
)
def test_commas_or_spaces_part_the_names(text, tmp_path):
    found = known(tmp_path, text, ["heart rate", "B", "C,D"])
    assert found.tiers == [["heart rate"], ["B", "C,D"]]
    assert found.require == [("heart rate", "B")]


def test_the_next_tier_is_the_one_with_the_next_number(tmp_path):
    found = known(tmp_path, "addtemporal\n3 C\n0- A\n2- B\n4 D")
    assert found.forbid == [("A", "B"), ("A", "C"), ("A", "D"), ("B", "D")]
