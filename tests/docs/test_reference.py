import inspect
import re

import pytest
from click.testing import CliRunner

import multibn
from multibn.cli import flags, main
from multibn.learners.options import KEYWORDS

EXPORTS = {name: getattr(multibn, name) for name in multibn.__all__}
CALLABLES = {
    **{name: value for name, value in EXPORTS.items() if inspect.isfunction(value)},
    **{
        f"{owner.__name__}.{name}": method
        for owner in (multibn.Result, multibn.MixtureTest)
        for name, method in vars(owner).items()
        if not name.startswith("_")
    },
    "Dataset.to_frame": multibn.Dataset.to_frame,
    "MixtureTest": multibn.MixtureTest,
}


def undocumented(function, names):
    """Those with no entry under Args, unless the docstring has no entries and names them."""
    text = inspect.getdoc(function)
    pattern = r"^    \**{}: \S" if "Args:" in text else "`{}`"
    return [name for name in names if not re.search(pattern.format(name), text, re.MULTILINE)]


@pytest.mark.parametrize("name", CALLABLES)
def test_every_public_parameter_is_in_its_docstring(name):
    parameters = inspect.signature(CALLABLES[name]).parameters.keys() - {"self"}
    assert undocumented(CALLABLES[name], parameters) == []


def test_every_learning_keyword_is_in_the_docstring_of_learn():
    assert undocumented(multibn.learn, [*KEYWORDS, "knowledge"]) == []


def test_the_reference_has_every_public_name(root):
    page = (root / "docs/api.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^::: multibn\.(\w+)$", page, re.MULTILINE)) == sorted(EXPORTS)


def test_help_leads_with_a_few_options_and_lists_each_once():
    params = main.commands["learn"].params
    first = [option.name for option in flags.sections(params)["Main options"]]
    assert first[:2] == ["out", "method"] and "targets" in first and len(first) <= 8
    shown = re.findall(r"^  (--[\w-]+)", CliRunner().invoke(main, "learn --help").output, re.M)
    assert sorted(shown) == sorted(param.opts[0] for param in params if param.name != "tables")
