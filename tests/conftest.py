import shutil

import numpy as np
import pytest

import muntin
from benchmarks.postgresql import scratch_database
from muntin import demo


@pytest.fixture(autouse=True)
def private_data_folder(tmp_path, monkeypatch):
    """No test may touch the user's own library."""
    monkeypatch.setenv("MUNTIN_LIBRARY", str(tmp_path / "default"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def demo_photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    demo.generate(folder, 8)
    return folder


@pytest.fixture(scope="session")
def demo_library(tmp_path_factory, demo_photos):
    """Shared by every test, so don't change it."""
    with muntin.Library(tmp_path_factory.mktemp("demo")) as library:
        assert not library.index(demo_photos).failed
        library.import_fields(demo_photos / demo.FIELDS_FILE)
        yield library


@pytest.fixture
def library(tmp_path, demo_library):
    """A copy of the demo library."""
    demo_library.close()  # folds the write-ahead log into the file
    with muntin.Library(shutil.copytree(demo_library.folder, tmp_path / "library")) as copy:
        yield copy


@pytest.fixture
def postgresql():
    """The URL of a new, empty database."""
    with scratch_database() as url:
        yield url or pytest.skip("MUNTIN_TEST_POSTGRESQL names no PostgreSQL server")


@pytest.fixture(params=["sqlite", "postgresql"])
def empty(request, tmp_path):
    """An empty library, in each kind of database."""
    database = request.getfixturevalue("postgresql") if request.param == "postgresql" else None
    with muntin.Library(tmp_path / "empty", database) as library:
        yield library


@pytest.fixture(scope="session")
def house():
    """A generated house of three floors and four bays, whose 11 windows are known."""
    return demo.draw_facade(np.random.default_rng(1), demo.STYLES[2], 3, 4)


@pytest.fixture
def photos(tmp_path, demo_photos):
    """A folder of three photos that a test may change."""
    folder = tmp_path / "photos"
    folder.mkdir()
    for name, source in zip("abc", ("02", "03", "05"), strict=True):
        shutil.copy(demo_photos / f"house-{source}.jpg", folder / f"{name}.jpg")
    return folder


@pytest.fixture
def filled(empty, photos):
    """Those three photos indexed, in each kind of database."""
    assert empty.index(photos).indexed == 3
    return empty
