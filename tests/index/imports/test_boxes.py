import json
import shutil

import pytest

import muntin
from index.imports.boxes import read_boxes


def coco(path, boxes, **more):
    images = [{"id": name, "file_name": name, **more} for name in boxes]
    annotations = [{"image_id": name, "category_id": 7, "bbox": box} for name, own in boxes.items() for box in own]
    annotations.append({"image_id": images[0]["id"], "category_id": 8, "bbox": [1, 1, 50, 50]})
    categories = [{"id": 7, "name": "Window"}, {"id": 8, "name": "door"}]
    path.write_text(json.dumps({"images": images, "annotations": annotations, "categories": categories}), "utf-16")
    return path


def test_given_boxes_are_exactly_the_windows_and_stay(empty, photos, tmp_path):
    shutil.copy(photos / "a.jpg", photos / "copy.jpg")
    boxes = {"a.jpg": [(1, 2, 30, 40), (2, 2, 30, 40)], "copy.jpg": [(1, 2, 30, 40), (0, 0, 1, 1)], "b.jpg": []}
    report = empty.index(photos, boxes=coco(tmp_path / "boxes.json", boxes))
    assert [path.name for path in report.failed] == ["c.jpg"]
    assert empty.index(photos).indexed == 1
    assert [window.box for window in empty.photo(1).windows] == [*boxes["a.jpg"], (0, 0, 1, 1)]
    empty.index(photos, method="fused")
    assert [window.box for window in empty.photo(1).windows][:2] == boxes["a.jpg"]


def test_boxes_for_a_turned_picture_are_refused(tmp_path, photos):
    boxes = coco(tmp_path / "boxes.json", {"a.jpg": [(1, 2, 30, 40)]}, width=300, height=900)
    (cause,) = muntin.Library(tmp_path / "library").index(photos / "a.jpg", boxes=boxes).failed.values()
    assert "300 × 900" in cause


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not JSON"),
        ("[" * 100_000, "not COCO"),
        ('{"images": []}', "annotations"),
        ('{"images": [{"id": 1}], "annotations": [{"image_id": 1, "bbox": [1, 1, NaN, 4]}]}', "annotation 1"),
        ('{"images": [], "annotations": [{"image_id": 1, "bbox": [1, 1, 4, 4]}]}', "no image has the id 1"),
    ],
    ids=range(5),
)
def test_a_bad_coco_file_names_the_cause(tmp_path, text, cause):
    (tmp_path / "boxes.json").write_text(text)
    with pytest.raises(muntin.BadInput, match=cause):
        read_boxes(tmp_path / "boxes.json")


def test_yolo_classes_need_names(tmp_path):
    (tmp_path / "a.txt").write_text("0 .5 .5 .2 .2\r\n\r\n1 .5 .5 .4 .2 0.9\r\n")
    with pytest.raises(muntin.BadInput, match="none is called window"):
        read_boxes(tmp_path)
    (tmp_path / "data.yaml").write_text("names: [door, window]")
    assert read_boxes(tmp_path).entries["a"].in_pixels((100, 100)).round().tolist() == [
        [[30, 40], [70, 40], [70, 60], [30, 60]]
    ]
