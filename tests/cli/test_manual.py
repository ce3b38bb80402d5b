import re
import runpy

import pandas as pd
import pytest

PAGES = ["auto", "command-line", "own-learner", "posterior", "tables", "time-series", "validation"]


@pytest.mark.parametrize("page", PAGES)
def test_the_page_s_commands_run_and_print_what_it_shows(page, root, run, capsys):
    text = (root / "docs" / f"{page}.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```(sh|python|text)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert blocks
    names, printed = {}, ""
    for language, block in blocks:
        if language == "python":
            exec(block, names)
            printed = capsys.readouterr().out
        elif language == "text":
            assert block in printed
        else:
            lines = block.replace("\\\n", " ").splitlines()
            runs = [run(line.removeprefix("multibn ")) for line in lines]
            assert [done.stderr for done in runs if done.exit_code] == []
            printed = "".join(done.stdout for done in runs)


def test_the_readme_s_example_finds_the_drug_s_target(root, run):
    text, names = (root / "README.md").read_text(encoding="utf-8"), {}
    assert run(re.search(r"^multibn (learn .*)", text, re.MULTILINE)[1]).exit_code == 0
    exec(re.search(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)[1], names)
    assert names["result"].targets().query("not declared").variable.tolist() == ["Transporter"]


def test_the_page_shows_the_example_learner_as_it_is(root):
    source = (root / "examples/my_learner.py").read_text(encoding="utf-8")
    assert source.partition("\n\n")[2] in (root / "docs/own-learner.md").read_text(encoding="utf-8")


def test_the_example_tables_are_what_their_script_makes(root, tmp_path):
    runpy.run_path(root / "examples/make_tables.py")["main"](tmp_path)
    kept, made = (
        {path.relative_to(folder): pd.read_csv(path) for path in folder.rglob("*.csv")}
        for folder in (root / "examples", tmp_path)
    )
    assert kept.keys() == made.keys()
    for path, table in kept.items():
        pd.testing.assert_frame_equal(made[path], table)
