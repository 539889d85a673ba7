import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import muntin
from index import jobs, refreshing
from index.geometry import bounds, iou, pair_up
from index.store import tables


def places(library):
    return {(window.photo.name, window.box) for window in library.windows()}


def labelled(library):
    first, second = library.windows()[:2]
    session = library.search(first.id)
    session.label({second.id: False})
    return session, first


@pytest.mark.parametrize("method", ["fused", "vracar", "haugeard", "lee"])
def test_each_method_finds_planted_windows(tmp_path, house, method):
    Image.fromarray(house.picture).save(tmp_path / "house.png")
    Image.new("RGB", (300, 200), "grey").save(tmp_path / "blank.png")
    Image.new("RGB", (1, 1)).save(tmp_path / "dot.png")
    library = muntin.Library(tmp_path / "library")
    assert not library.index(tmp_path, method=method).failed
    assert {window.photo.name for window in library.windows()} == {"house.png"}
    found = bounds(np.array([window.corners for window in library.windows()]))
    assert len(pair_up(iou(bounds(house.quads), found), 0.3)) >= 6
    assert library.facades()[0].model.windows().size


def test_a_second_run_does_only_what_is_new(filled, photos, demo_photos):
    revision = filled.revision
    assert (filled.index(photos).unchanged, filled.revision) == (3, revision)
    shutil.copy(demo_photos / "house-01.jpg", photos / "d.jpg")
    shutil.copy(demo_photos / "house-01.jpg", photos / "copy of d.jpg")
    report = filled.index(photos)
    assert (report.indexed, report.unchanged, len(filled.photos())) == (1, 4, 4)


def test_bad_files_are_named_and_the_rest_indexed(empty, photos):
    (photos / "half.jpg").write_bytes((photos / "a.jpg").read_bytes()[:9000])
    (photos / "empty.png").touch()
    (photos / "c.jpg").rename(photos / os.fsdecode(b"caf\xe9.png"))
    report = empty.index([photos, photos / "missing.jpg"])
    assert {path.name for path in report.failed} == {"half.jpg", "empty.png", "missing.jpg"}
    assert [photo.path.exists() for photo in empty.photos()] == [True] * 3


def test_a_moved_folder_keeps_ids_and_labels(filled, photos):
    session, window = labelled(filled)
    labels, moved = session.labels, photos.rename(photos.with_name("moved"))
    assert filled.index(moved).indexed == 0
    assert filled.window(window.id).photo == moved / "a.jpg"
    assert session.labels == labels


def test_photos_that_swap_names_keep_their_windows(filled, photos):
    window = filled.windows()[0]
    for old, new in ("at", "ba", "tb"):
        (photos / f"{old}.jpg").rename(photos / f"{new}.jpg")
    filled.index(photos)
    assert (filled.window(window.id).photo.name, len(filled.photos())) == ("b.jpg", 3)


def test_new_tags_on_the_same_pixels_lose_nothing(filled, photos):
    before, data, exif = list(filled.windows()), (photos / "a.jpg").read_bytes(), Image.Exif()
    exif[0x0132] = "2001:02:03 04:05:06"
    (photos / "a.jpg").write_bytes(
        data[:2] + b"\xff\xe1" + (len(exif.tobytes()) + 2).to_bytes(2) + exif.tobytes() + data[2:]
    )
    filled.index(photos)
    assert list(filled.windows()) == before
    assert [photo.path.name for photo in filled.photos(date="2001-02")] == ["a.jpg"]


def test_another_picture_at_a_path_hides_the_old_one_until_it_returns(filled, photos, demo_photos):
    session, window = labelled(filled)
    original = (photos / "a.jpg").read_bytes()
    shutil.copy(demo_photos / "house-01.jpg", photos / "a.jpg")
    filled.index(photos)
    assert (filled.status().photos, filled.status().replaced_photos, len(session.labels)) == (3, 1, 2)
    assert window.photo_id not in {hit.photo_id for hit in session.ranking(None)}
    (photos / "back.jpg").write_bytes(original)
    filled.index(photos)
    assert session.ranking(None)[0].photo.name == "back.jpg"


def test_an_unplugged_drive_loses_nothing(filled, photos):
    before, window = places(filled), filled.windows()[0]
    shutil.rmtree(photos)
    assert list(filled.index(photos).failed) == [photos]
    assert places(filled) == before
    assert filled.search(window.id).ranking(1)[0].picture().std() > 10
    assert filled.facades()[0].picture().std() > 10
    filled.correct(window.photo_id).move(window.id, np.add(window.box, 2))


def test_caches_rebuild_themselves(filled):
    session, window = labelled(filled)
    ranking, crop = session.ranking(), window.jpeg()
    shutil.rmtree(filled.folder / "cache")
    again = muntin.Library(filled.folder)
    assert again.session(session.id).ranking() == ranking
    assert again.window(window.id).jpeg() == crop


def test_another_method_keeps_ids_labels_and_corrections(filled, photos):
    session, example = labelled(filled)
    moved, deleted, plain = filled.windows()[3:6]
    fix = filled.correct(example.photo_id)
    fix.move(moved.id, (5, 5, 30, 40))
    fix.delete(deleted.id)
    (drawn,) = fix.add([(60, 5, 30, 40)])
    before = {window.id: window.box for window in filled.windows(photo_id=example.photo_id)}
    filled.index(photos, rectify=False)
    assert {window.id for window in filled.windows(photo_id=example.photo_id)} == set(before)
    assert plain.id in before
    for method in ("lee", "fused"):
        assert filled.index(photos, method=method).indexed == 3
        assert all(filled.window(i).box == before[i] for i in (*session.labels, moved.id, drawn))
    assert len(filled.windows(photo_id=example.photo_id)) == len(before)


def test_remove_says_what_goes_and_spares_copies(filled, photos):
    session, window = labelled(filled)
    filled.correct(window.photo_id).add([(5, 5, 30, 40)])
    shutil.copy(photos / "b.jpg", photos.parent / "b.jpg")
    filled.index(photos.parent / "b.jpg")
    loss = filled.remove(photos, dry_run=True)
    assert (loss.photos, loss.labels, loss.corrections, len(filled.photos())) == (2, 2, 1, 3)
    assert filled.remove(photos) == loss
    assert [photo.path for photo in filled.photos()] == [photos.parent / "b.jpg"]
    assert len(list(photos.iterdir())) == 3
    assert len(filled.search(filled.windows()[0].id).ranking(None)) == len(filled.windows())
    with pytest.raises(muntin.BadInput, match="removed"):
        session.ranking()


def test_two_runs_at_once_while_labels_arrive(filled, demo_photos):
    session, _ = labelled(filled)
    ids = [window.id for window in filled.windows()[2:30]]
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(muntin.Library(filled.folder).index, demo_photos) for _ in range(2)]
        for window_id in ids:
            session.label({window_id: True})
            session.ranking(5)
        assert [run.result().failed for run in runs] == [{}, {}]
    assert (len(filled.photos()), len(session.labels)) == (8, 30)
    assert len(places(filled)) == len(filled.windows()) == len(session.ranking(None))


def test_a_run_can_be_stopped(empty, demo_photos):
    stop = threading.Event()
    report = empty.index(demo_photos, stop=stop, progress=lambda report: report.indexed and stop.set())
    assert (report.stopped, report.indexed, len(empty.photos())) == (True, 1, 1)


def test_a_worker_that_dies_costs_only_its_photo(tmp_path, photos, monkeypatch):
    def fatal(job, run=jobs.run):
        return os._exit(1) if job.file.path.name == "b.jpg" else run(job)

    monkeypatch.setattr("index.indexing.jobs", type("Jobs", (), {"run": staticmethod(fatal)}))
    report = muntin.Library(tmp_path / "library").index(photos)
    assert (report.indexed, [path.name for path in report.failed]) == (2, ["b.jpg"])


def test_what_older_weights_made_is_never_compared_and_is_refreshed(filled, photos):
    session, window = labelled(filled)
    ranking = [hit.id for hit in session.ranking(None)]
    with filled.store.writing() as connection:
        connection.execute(tables.descriptions.update().values(version="older", signature=b"", appearance=b""))
        connection.execute(tables.facades.update().values(layout_version="older", layout=b""))
    shutil.rmtree(filled.folder / "cache" / "scan")
    upgraded = muntin.Library(filled.folder)
    assert upgraded.status().stale_photos == 3
    assert {hit.photo_id for hit in upgraded.session(session.id).ranking(None)} == {window.photo_id}
    assert not refreshing.refresh(upgraded, lambda *_: None, threading.Event())
    assert [hit.id for hit in upgraded.session(session.id).ranking(None)] == ranking
    assert upgraded.status().stale_photos == 0


def test_a_copied_library_brings_its_uploads(tmp_path, photos):
    with (
        muntin.Library(tmp_path / "here") as library,
        (photos / "a.jpg").open("rb") as a,
        (photos / "b.jpg").open("rb") as b,
    ):
        paths = [library.upload("../../trip/a.jpg", stream) for stream in (a, b)]
        assert [path.relative_to(library.folder).as_posix() for path in paths] == [
            "uploads/trip/a.jpg",
            "uploads/trip/a (2).jpg",
        ]
        library.index(paths)
    there = muntin.Library((tmp_path / "here").rename(tmp_path / "there"))
    assert [photo.path.exists() for photo in there.photos()] == [True, True]
