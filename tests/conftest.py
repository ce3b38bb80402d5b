from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

pytest_plugins = ["learned_examples", "table_examples"]

ROOT = Path(__file__).parents[1]


def pytest_configure(config):
    """Keep xdist from sorting files by their number of tests, which puts the slowest last."""
    config.option.loadscopereorder = False


def pytest_collection_modifyitems(items):
    """Run the workflow's long tests first, so that short ones can even out the workers' loads."""
    items.sort(key=lambda item: not item.path.is_relative_to(ROOT / "tests/workflow"))


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return ROOT


@pytest.fixture(scope="session")
def shared():
    """Other people's data and R bnlearn's values, which the repository may not redistribute."""
    folder = ROOT.parent / "shared"
    if not (folder / "golden").is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder
