import shutil

from index.photos.finding import find_photos


def test_only_photos_are_found(tmp_path, photos):
    wanted = ["a.jpg", "b.jpg", "c.jpg", "no-ending", "lone.cr2", "deep/窓 #1.JPG"]
    clutter = [
        "._a.jpg",
        "a.THM",
        "a.cr2",
        "@eaDir/a.jpg",
        ".thumbnails/a.jpg",
        "Thumbs/a.jpg",
        "own/a.jpg",
        "own/.muntin",
    ]
    for name in wanted[3:] + clutter:
        (photos / name).parent.mkdir(exist_ok=True)
        shutil.copy(photos / "a.jpg", photos / name)
    shutil.copy(photos / "a.jpg", tmp_path / "beside.jpg")
    (photos / "Thumbs.db").write_bytes(bytes(100))
    for link, target in (("loop", "."), ("up", ".."), ("broken.jpg", "nowhere"), ("knot", "knot"), ("twice", "deep")):
        (photos / link).symlink_to(target)
    failures = []
    found = find_photos([photos], lambda *failure: failures.append(failure))
    assert sorted(path.relative_to(photos).as_posix() for path in found) == sorted(wanted)
    assert not failures
