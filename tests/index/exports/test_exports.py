import json
import shutil
import zipfile
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import shapely
from PIL import Image, PdfParser
from pycocotools.coco import COCO

import muntin
from index.exports import tables


def test_coco_is_read_by_pycocotools(demo_library, tmp_path):
    coco = COCO(demo_library.export("coco", tmp_path / "out.json"))
    assert [image["file_name"] for image in coco.imgs.values()] == [f"house-0{n}.jpg" for n in range(1, 9)]
    assert len(coco.anns) == len(demo_library.windows())
    for annotation in coco.anns.values():
        assert annotation["area"] == pytest.approx(
            shapely.Polygon(np.reshape(annotation["segmentation"], (4, 2))).area, abs=0.02
        )


@pytest.mark.parametrize(("format", "shape"), [("coco", "corners"), ("yolo", "box")])
def test_boxes_round_trip_when_photos_share_a_name(tmp_path, photos, demo_photos, format, shape):
    (photos / "sub").mkdir()
    (photos / "b.jpg").rename(photos / "sub" / "a.jpg")
    (photos / "c.jpg").rename(photos / "a.png")
    shutil.copy(demo_photos / "house-04.jpg", photos / "v1.2.jpg")
    first, second = muntin.Library(tmp_path / "first"), muntin.Library(tmp_path / "second")
    first.index(photos)
    assert not second.index(photos, boxes=first.export(format, tmp_path / "out")).failed
    for old, new in zip(first.windows(), second.windows(), strict=True):
        assert new.photo == old.photo
        assert np.allclose(getattr(new, shape), getattr(old, shape), atol=0.02)


def test_tables_are_read_by_pandas_and_hold_no_formula(library, tmp_path):
    (tmp_path / "f.csv").write_text('photo,=note,height\nhouse-01,"=1+1, Ž",-5\n', "utf-8")
    library.import_fields(tmp_path / "f.csv")
    windows, facades, buildings = (
        pd.read_csv(library.export(name, tmp_path / name)) for name in ("windows", "facades", "buildings")
    )
    assert (len(windows), len(facades), buildings.photos.sum()) == (len(library.windows()), len(library.facades()), 8)
    assert (windows["'=note"][0], windows["fields.height"][0]) == ("'=1+1, Ž", -5)


def test_geojson_holds_the_located_facades(library, tmp_path, house):
    exif = Image.Exif()
    exif[0x8825] = {1: "N", 2: (46.0, 3.0, 0.0), 3: "E", 4: (14.0, 30.0, 0.0)}
    Image.fromarray(house.picture).save(tmp_path / "located.jpg", exif=exif)
    library.index(tmp_path / "located.jpg")
    (point,) = shapely.from_geojson(library.export("geojson", tmp_path / "out.geojson").read_text()).geoms
    assert (point.x, point.y) == pytest.approx((14.5, 46.05))


def test_pictures_and_models(demo_library, tmp_path):
    facade = demo_library.facade(4)
    rectified, crops, svg, models = (
        demo_library.export(name, tmp_path / name, facade_id=4) for name in ("rectified", "crops", "svg", "models")
    )
    with Image.open(next(rectified.glob("*.jpg"))) as view:
        assert view.width / view.height == pytest.approx(facade.size[0] / facade.size[1], rel=0.01)
    assert len(list(crops.glob("*.jpg"))) == facade.window_count
    assert ElementTree.parse(next(svg.glob("*.svg"))).getroot().tag.endswith("svg")
    assert muntin.parse_model(json.loads(models.read_text())[0]["model"]) == facade.model


def test_matches_are_saved_three_ways(library, tmp_path):
    session = library.search(1, name="Six panes, 窓")
    count = len(session.matches())
    assert pd.read_csv(session.export("csv", tmp_path / "m.csv")).confirmed.tolist() == [True] + [False] * (count - 1)
    assert len(zipfile.ZipFile(session.export("zip", tmp_path / "m.zip")).namelist()) == count
    with PdfParser.PdfParser(str(session.export("plate", tmp_path / "m.pdf"))) as pdf:
        assert len(pdf.pages) == -(-count // 25)
        assert pdf.read_indirect(pdf.pages[0])[b"MediaBox"][2] == pytest.approx(2480 / 300 * 72)


def test_nothing_is_overwritten_unasked_and_photos_never(library, tmp_path, photos):
    for format in ("coco", "svg"):
        library.export(format, tmp_path / format)
        with pytest.raises(muntin.BadInput, match="exists"):
            library.export(format, tmp_path / format)
        library.export(format, tmp_path / format, overwrite=True)
    (tmp_path / "svg" / "notes.txt").write_text("mine")
    for format, target in (
        ("svg", photos),
        ("svg", tmp_path / "svg"),
        ("svg", library.folder),
        ("coco", photos / "a.jpg"),
        ("coco", library.folder / "library.sqlite"),
    ):
        with pytest.raises(muntin.BadInput, match="never overwritten"):
            library.export(format, target, overwrite=True)


def test_a_failed_export_leaves_the_old_one(demo_library, tmp_path, monkeypatch):
    def full(value):
        raise OSError(28, "No space left on device")

    before = demo_library.export("windows", tmp_path / "out.csv").read_bytes()
    monkeypatch.setattr(tables, "_plain", full)
    with pytest.raises(muntin.MuntinError, match="No space"):
        demo_library.export("windows", tmp_path / "out.csv", overwrite=True)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"out.csv": before}
