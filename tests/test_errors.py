import copy
import json
import pickle

import pytest

from multibn.errors import DataWarning, Message, Option, warn


@pytest.mark.parametrize(
    ("option", "flag", "keyword"),
    [
        (Option("max_parents"), "--max-parents", "max_parents="),
        (Option("lags", 1), "--lags 1", "lags=1"),
        (Option("skip_rows", 0), "--skip-rows 0", "skip_rows=0"),
        (Option("missing", "n a"), "--missing 'n a'", "missing='n a'"),
        (Option("header", False), "--no-header", "header=False"),
        (Option("transpose", True), "--transpose", "transpose=True"),
        (Option("as_", "dag"), "--as dag", "as_='dag'"),
    ],
)
def test_an_option_is_spelled_for_each_front_end(option, flag, keyword):
    with pytest.warns(DataWarning) as caught:
        warn(Message("column --x: pass ", option))
    assert str(caught[0].message) == f"column --x: pass {keyword}"
    assert caught[0].message.with_flags == f"column --x: pass {flag}"


def test_a_message_is_a_string_that_keeps_its_options_when_copied():
    message = Message("pass ", Option("lags", 1))
    assert json.dumps(message) == '"pass --lags 1"'
    for other in (pickle.loads(pickle.dumps(message)), copy.deepcopy(message)):
        assert (other, other.options) == (message, [Option("lags", 1)])
