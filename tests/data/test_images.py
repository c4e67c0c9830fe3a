"""Folders and columns of images, as people really save them."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from labnoise import Dataset, InputError, read_table
from labnoise.data.images import images, pixels
from labnoise.data.images.folder import read_folder
from labnoise.data.images.images import UnreadableImage
from labnoise.data.images.pixels import open_image, thumbnail
from tests.support.pictures import as_bytes, drawn, write_folder

RING = drawn("ring", np.random.default_rng(0))


def folder_of(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(as_bytes(RING))
    return root


@pytest.mark.parametrize(
    "names",
    [
        ("cat/1.png", "dog/1.JPG"),
        ("cat/1.png", "dog/no-suffix"),
        ("train/cat/1.png", "test/dog/1.png"),
        ("pets/cat/1.png", "pets/dog/1.png"),
        ("cat/monday/1.png", "dog/tuesday/1.png"),
        ("cat/train/1.png", "cat/test/1.png", "dog/train/1.png", "dog/test/1.png"),
        ("cat/1.png", "dog/1.png", "cat/._1.png", ".ipynb_checkpoints/1.png", "__MACOSX/cat/1.png"),
    ],
)
def test_the_classes_are_found_at_their_level(names, tmp_path):
    table, _ = read_folder(folder_of(tmp_path, *names))
    assert set(table["label"]) == {"cat", "dog"}


def test_two_levels_that_could_be_the_classes_get_a_question(tmp_path):
    folder_of(tmp_path, "day/cat/1.png", "day/dog/1.png", "night/cat/1.png", "night/dog/1.png")
    with pytest.raises(InputError, match="--label 2"):
        read_folder(tmp_path)
    assert set(read_folder(tmp_path, "2")[0]["label"]) == {"cat", "dog"}


def test_a_link_to_a_folder_above_is_not_followed(tmp_path):
    folder_of(tmp_path, "cat/1.png", "dog/1.png")
    (tmp_path / "cat" / "all").symlink_to(tmp_path)
    assert read_folder(tmp_path)[0]["id"].tolist() == ["cat/1.png", "dog/1.png"]


def test_paths_and_bytes_give_the_same_images_as_the_folder(tmp_path):
    folder = write_folder(tmp_path / "photos", 3)
    whole = Dataset.from_folder(folder)
    paths, labels = whole.ids.tolist(), whole.table["label"].tolist()
    saved = tmp_path / "photos.csv"
    from_windows = [f"photos/{path}".replace("/", "\\") for path in paths]
    pd.DataFrame({"file": from_windows, "label": labels}).to_csv(saved, index=False)
    columns = (
        [folder / path for path in paths],
        [(folder / path).read_bytes() for path in paths],
        [{"bytes": (folder / path).read_bytes(), "path": None} for path in paths],
    )
    tables = [read_table(saved), *(pd.DataFrame({"file": x, "label": labels}) for x in columns)]
    for table in tables:
        digests = Dataset.from_table(table, "label", image="file").images.digests
        assert digests.tolist() == whole.images.digests.tolist()


@pytest.mark.parametrize(
    ("cell", "message"), [("lost.png", "names no file"), ("https://x.test/1.png", "Nothing is")]
)
def test_a_column_that_leads_to_no_file_is_refused(cell, message):
    with pytest.raises(InputError, match=message):
        Dataset.from_table(pd.DataFrame({"file": [cell] * 2, "y": ["a", "b"]}), "y", image="file")


def test_bare_names_are_found_below_the_table_unless_two_folders_have_them(tmp_path):
    (tmp_path / "t.csv").write_text("file,y\n1.png,a\n2.png,b\n")
    folder_of(tmp_path, "images/train/1.png", "images/train/2.png", "images/test/3.png")
    found = Dataset.from_table(read_table(tmp_path / "t.csv"), "y", image="file").images
    assert found.sources == [tmp_path / f"images/train/{number}.png" for number in (1, 2)]
    folder_of(tmp_path, "images/test/1.png")
    with pytest.raises(InputError, match="Put the right folder"):
        Dataset.from_table(read_table(tmp_path / "t.csv"), "y", image="file")


def saved_forms():
    grey = np.asarray(RING.convert("L"))
    turned = Image.Exif()
    turned[0x0112] = 6
    clear = RING.convert("RGBA")
    clear.putalpha(Image.fromarray((grey < 255).astype(np.uint8) * 255))
    return {
        "palette": as_bytes(RING.convert("P"), "GIF"),
        "cmyk": as_bytes(RING.convert("CMYK"), "JPEG", quality=95),
        "sideways": as_bytes(RING.rotate(90), "JPEG", quality=95, exif=turned),
        "transparent": as_bytes(clear),
        "sixteen bits": as_bytes(Image.fromarray(grey.astype(np.uint16) * 200)),
    }


@pytest.mark.parametrize("form", saved_forms())
def test_an_image_looks_the_same_however_it_was_saved(form):
    opened = open_image(saved_forms()[form], 64)
    assert opened.mode == "RGB"
    ink, expected = (np.asarray(image.convert("L")) < 180 for image in (opened, RING))
    assert (ink == expected).mean() > 0.99


def test_each_unreadable_image_has_its_reason(tmp_path, monkeypatch):
    def reason(source):
        with pytest.raises(UnreadableImage) as raised:
            open_image(source, 64)
        return str(raised.value)

    whole = folder_of(tmp_path, "1.png") / "1.png"
    assert "cut short" in reason(whole.read_bytes()[:100])
    assert "no image" in reason(b"<html>Not found</html>")
    assert "no such file" in reason(tmp_path / "2.png")
    monkeypatch.setattr(pixels, "MAX_PIXELS", 1_000)
    assert "million pixels" in reason(whole)
    monkeypatch.setattr(images, "MAX_BYTES", 10)
    assert "the file is over" in reason(whole)


def test_a_thumbnail_carries_nothing_but_the_picture():
    assert b"a cat" not in thumbnail(as_bytes(RING, "JPEG", comment="a cat"), 32)
