import subprocess
import sys
import tempfile
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retrieval.scan import ScanIndex
from retrieval.spaces import Space

SPACE = Space.plain(6)


def rows(count, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, (count, 6)).astype(np.float16).astype(np.float32)


@pytest.fixture
def index(tmp_path):
    made = ScanIndex(tmp_path / "scan", SPACE)
    made.update([1, 2, 3], rows(3), [], 7)
    return made


id_lists = st.lists(st.integers(0, 40) | st.integers(0, 40_000), max_size=12)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.tuples(id_lists, id_lists), min_size=1, max_size=4))
def test_it_behaves_as_a_dictionary(changes):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        index, expected = ScanIndex(folder, SPACE), {}
        for revision, (ids, removed) in enumerate(changes, 1):
            vectors = rows(len(ids), revision)
            index.update(ids, vectors, removed, revision)
            expected = {item: row for item, row in expected.items() if item not in removed}
            expected |= dict(zip(ids, vectors, strict=True))
        for reader in (index, ScanIndex(folder, SPACE)):
            assert (len(reader), reader.revision) == (len(expected), len(changes))
            assert np.array_equal(reader.vectors([*expected] * 2), np.reshape([*expected.values()] * 2, (-1, 6)))


def test_a_missing_folder_is_empty_and_is_not_made(tmp_path):
    index = ScanIndex(tmp_path / "none", SPACE)
    assert (len(index), index.revision, (tmp_path / "none").exists()) == (0, 0, False)


@pytest.mark.parametrize("item", [0, 4, -1])
def test_an_absent_id_is_an_error(index, item):
    with pytest.raises(KeyError):
        index.vectors([1, item])


@pytest.mark.parametrize(("item", "value"), [(-1, 0.0), (5, np.nan), (5, 1e6)])
def test_what_cannot_be_stored_is_refused(index, item, value):
    with pytest.raises(ValueError, match="must"):
        index.update([item], np.full((1, 6), value), [], 8)
    assert (len(index), index.revision) == (3, 7)


def test_reload_takes_up_another_process(index):
    script = (
        "import sys; from retrieval.scan import ScanIndex; from retrieval.spaces import Space;"
        "ScanIndex(sys.argv[1], Space.plain(6)).update([900], [[0.5] * 6], [1], 8)"
    )
    subprocess.run([sys.executable, "-c", script, index.folder], check=True)
    index.reload()
    assert (index.revision, index.holds([1, 2, 900]).tolist()) == (8, [False, True, True])
    assert (index.vectors([900]) == 0.5).all()


@pytest.mark.parametrize("pattern", ["manifest.json", "*.codes", "*.vectors", "*.present"])
@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_bytes(b"[1")])
def test_a_damaged_cache_starts_empty_and_fills_again(tmp_path, pattern, harm):
    ScanIndex(tmp_path, SPACE).update([1, 2, 3], rows(3), [], 7)
    harm(next(tmp_path.glob(pattern)))
    index = ScanIndex(tmp_path, SPACE)
    assert (len(index), index.revision) == (0, 0)
    index.update([2], rows(1, 1), [], 9)
    assert len(index) == 1
    assert np.array_equal(index.vectors([2]), rows(1, 1))
    assert len(list(tmp_path.iterdir())) == 4


def test_vectors_of_another_size_are_not_read(index):
    assert ScanIndex(index.folder, Space.plain(3)).revision == 0


def test_changes_are_not_written_over_a_cache_that_was_lost_meanwhile(index):
    (index.folder / "manifest.json").unlink()
    index.update([4], rows(1), [], 8)
    assert (len(index), index.revision) == (0, 0)


def test_an_interrupted_update_keeps_the_revision_and_can_be_repeated(index, monkeypatch):
    def fail(_):
        raise OSError("the disk is full")

    with monkeypatch.context() as patched, pytest.raises(OSError, match="full"):
        patched.setattr("os.fsync", fail)
        index.update([3, 50], rows(2, 1), [1], 8)
    again = ScanIndex(index.folder, SPACE)
    assert (again.revision, len(again)) == (7, 3)
    again.update([3, 50], rows(2, 1), [1], 8)
    assert np.array_equal(again.vectors([2, 3, 50]), np.r_[rows(3)[1:2], rows(2, 1)])


def test_readers_see_whole_revisions_while_it_grows(index):
    def write():
        for revision in range(8, 40):
            index.update([revision], rows(1, revision), [], revision)

    writer, reader = threading.Thread(target=write), ScanIndex(index.folder, SPACE)
    writer.start()
    while writer.is_alive():
        reader.reload()
        assert reader.revision >= 7
        if reader.revision > 7:
            assert np.array_equal(reader.vectors([reader.revision]), rows(1, reader.revision))
    reader.reload()
    assert len(reader) == 35


def test_a_scan_follows_the_dot_product(tmp_path, monkeypatch):
    monkeypatch.setattr("retrieval.scan.SCAN_ROWS", 300)
    index, vectors, direction = ScanIndex(tmp_path, SPACE), rows(1000), rows(1, 1)[0]
    index.update(np.arange(1000), vectors, [], 1)
    assert np.corrcoef(index.snapshot.scan(direction), vectors @ direction)[0, 1] > 0.9999
    assert np.abs(index.snapshot.rough_vectors(np.arange(1000)) - vectors).max() < 0.004
