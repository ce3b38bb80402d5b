import shlex

import pytest
from click.testing import CliRunner

from multibn.cli import main


@pytest.fixture
def run(root, tmp_path, monkeypatch):
    """Run a command line in a scratch folder that has the examples."""
    (tmp_path / "examples").symlink_to(root / "examples")
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
