"""Images through each command."""

import shutil

import pandas as pd
import pytest
from PIL import Image

from tests.support.pictures import contents, write_folder, write_small_encoder

PICTURE = "data:image/jpeg;base64"


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return "--encoder", write_small_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_folder(tmp_path / "photos")


def fill_in(sheet, verdicts):
    table = pd.read_csv(sheet, dtype=str)
    table["verdict"] = table["id"].map(verdicts)
    table.to_csv(sheet, index=False)


def test_find_names_each_kind_of_finding(cli, photos, encoder, tmp_path):
    Image.new("RGB", (64, 64), "black").save(photos / "bar/blank.png")
    (photos / "bar/broken.jpg").write_text("Not found")
    shutil.copy(photos / "ring/5.png", photos / "cross/<b>copy.png")
    ran = cli("find", photos, *encoder, "--out", "found.csv", "--html", "found.html")
    found = pd.read_csv("found.csv", index_col="id")
    assert found["finding"].dropna().to_dict() == {
        "bar/0.png": "wrong label",
        "ring/0.png": "wrong label",
        "cross/<b>copy.png": "wrong label",
        "ring/5.png": "conflict",
        "bar/blank.png": "no class",
        "bar/broken.jpg": "unreadable",
    }
    assert found.loc[["bar/0.png", "ring/0.png"], "suggested"].tolist() == ["ring", "cross"]
    assert "bar/broken.jpg" in ran.out
    page = (tmp_path / "found.html").read_text(encoding="utf-8")
    assert page.count(PICTURE) >= 5
    assert "<b>copy" not in page


@pytest.fixture
def reviewed(cli, photos, encoder):
    sheet = ("--verdicts", "review.csv")
    assert cli("review", photos, *encoder, *sheet, "--next", 10).code == 0
    fill_in("review.csv", {"bar/0.png": "ring", "ring/0.png": "remove"})
    return "apply", photos, *sheet


def test_apply_writes_a_new_folder_and_leaves_the_old(cli, photos, reviewed, tmp_path):
    before = contents(photos)
    assert cli(*reviewed, "--out", "fixed").code == 0
    assert contents(photos) == before
    moved = before.pop("bar/0.png")
    assert contents(tmp_path / "fixed") == before | {"ring/0.png": moved}
    log = pd.read_csv("fixed.folder-changes.csv", index_col="id")
    assert log["new_path"].fillna("").to_dict() == {"bar/0.png": "ring/0.png", "ring/0.png": ""}


def test_a_moved_image_does_not_replace_one_of_its_name(cli, photos, reviewed, tmp_path):
    fill_in("review.csv", {"bar/0.png": "ring"})
    assert cli(*reviewed, "--out", "fixed").code == 0
    before, after = contents(photos), contents(tmp_path / "fixed")
    assert after["ring/0.png"] == before["ring/0.png"]
    assert after["ring/0-2.png"] == before["bar/0.png"]


def test_apply_writes_a_table_of_paths_and_labels(cli, reviewed, encoder):
    assert cli(*reviewed, "--out", "fixed.csv").code == 0
    labels = pd.read_csv("fixed.csv", index_col="id")["label"]
    assert (len(labels), labels["bar/0.png"]) == (74, "ring")
    again = cli("find", "fixed.csv", "--label", "label", "--image", "path", *encoder, "--json")
    assert again.json["n_judged"] == 74


def test_a_folder_from_a_table_keeps_training_and_test_images_apart(cli, photos, tmp_path):
    write_folder(tmp_path / "all/train", 2)
    write_folder(tmp_path / "all/val", 1)
    files = sorted(contents(tmp_path / "all"))
    table = {"file": [f"all/{x}" for x in files], "y": [x.split("/")[1] for x in files]}
    pd.DataFrame(table).to_csv("all.csv", index=False)
    (tmp_path / "v.csv").write_text("file,verdict\nall/val/bar/0.png,remove\n")
    options = ("--label", "y", "--image", "file", "--verdicts", "v.csv", "--out", "fixed")
    assert cli("apply", "all.csv", *options).code == 0
    assert sorted(contents(tmp_path / "fixed")) == [x for x in files if x != "val/bar/0.png"]


def test_a_table_of_bytes_needs_no_ids_and_may_have_an_empty_image(cli, photos, encoder):
    files = {**contents(photos), "bar/empty.png": b""}
    cells = [{"bytes": content, "path": name} for name, content in files.items()]
    pd.DataFrame({"image": cells, "y": [x.split("/")[0] for x in files]}).to_parquet("t.parquet")
    data = ("t.parquet", "--label", "y", "--image", "image", "--verdicts")
    assert cli("review", *data, "review.csv", *encoder, "--next", 5).code == 0
    assert pd.read_csv("review.csv")["id"].between(0, 74).all()
    assert cli("audit", *data, "audit.csv", "--prediction", "y").code == 0
    assert "Leave out --id" in cli("review", *data, "other.csv", "--id", "image").err


@pytest.mark.parametrize("out", ["photos", "photos/fixed", "taken"])
def test_apply_never_writes_among_other_images(cli, reviewed, out, tmp_path):
    write_folder(tmp_path / "taken", 1)
    before = contents(tmp_path)
    assert cli(*reviewed, "--out", out).code == 2
    assert contents(tmp_path) == before


def test_an_audit_shows_pictures_and_no_telling_name(cli, photos, tmp_path):
    ran = cli("audit", photos, "--verdicts", "audit.csv", "--next", 12, "--html", "audit.html")
    assert ran.code == 0
    page, sheet = ((tmp_path / f"audit.{kind}").read_text("utf-8") for kind in ("html", "csv"))
    assert page.count(PICTURE) == 12
    assert ".png" not in page + sheet


def test_the_lab_learns_from_the_images(cli, photos, encoder):
    options = (
        "--model",
        "logistic",
        "--kind",
        "random",
        "--rate",
        "0",
        "--rate",
        "40%",
        "--seeds",
        2,
    )
    assert cli("lab", photos, *encoder, *options, "--out", "lab.csv").code == 0
    assert pd.read_csv("lab.csv").query("rate == 0")["score"].min() > 0.8
