"""Encoders: the real ones on a few rows, their cache, and what is refused."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from labnoise import Dataset, InputError, find
from labnoise.models.pretrained import encoding, hub
from labnoise.models.pretrained.encoding import with_pretrained
from labnoise.models.pretrained.language import is_english
from tests.support.pictures import need_model, need_the_extra, write_folder, write_small_encoder

ENGLISH = [
    "The soup was cold and it had no taste",
    "My train left the station an hour late",
    "Our dinner is bland, with nothing warm",
    "This railway has delays on every trip",
]
MIXED = [
    "Die Suppe war kalt und schmeckte nach nichts",
    "Mein Zug fuhr eine Stunde zu spät ab",
    "La cena estaba fría y sin sabor",
    "电车晚点了一个小时",
]


def vectors_of(folder, encoder=()):
    return with_pretrained(Dataset.from_folder(folder, encoder=encoder)).pretrained.looks


def nearest_other(vectors):
    likeness = vectors.astype(float) @ vectors.T
    np.fill_diagonal(likeness, -np.inf)
    return likeness.argmax(axis=1)


@pytest.mark.parametrize(
    ("name", "texts"), [(encoding.FOR_ENGLISH, ENGLISH), (encoding.FOR_ANY_LANGUAGE, MIXED)]
)
def test_the_real_text_encoders_pair_texts_by_meaning(name, texts):
    need_model(name)
    table = pd.DataFrame({"text": texts, "y": list("abab")})
    found = with_pretrained(Dataset.from_table(table, "y", embed=True)).pretrained
    assert found.notes == (f"Encoded the text with {name}.",)
    assert nearest_other(found.meanings).tolist() == [2, 3, 0, 1]


def test_the_real_image_encoder_pairs_images_by_shape(tmp_path):
    need_model(encoding.FOR_IMAGES)
    shapes = np.repeat(["bar", "cross", "ring"], 4)
    shapes[[0, 8]] = "ring", "cross"
    assert (shapes[nearest_other(vectors_of(write_folder(tmp_path, 4)))] == shapes).all()


def test_only_english_is_taken_for_english():
    assert is_english(ENGLISH)
    assert not is_english(MIXED)
    assert not is_english(ENGLISH + MIXED)
    assert not is_english(["De soep is koud en had geen smaak", "Mijn trein is een uur te laat"])


@pytest.fixture
def encoder(tmp_path, monkeypatch):
    monkeypatch.setenv("LABNOISE_CACHE", str(tmp_path / "cache"))
    return write_small_encoder(tmp_path / "encoder")


@pytest.fixture
def photos(tmp_path):
    return write_folder(tmp_path / "photos", 12)


@pytest.fixture
def encoded(encoder, monkeypatch):
    """A list of the images that have reached the encoder."""
    seen, edges = [], encoding.edges
    monkeypatch.setattr(encoding, "edges", lambda image: seen.append(image) or edges(image))
    return seen


def test_the_cache_goes_by_content_and_model(photos, encoder, encoded, tmp_path):
    first = vectors_of(photos, encoder)
    (photos / "ring").rename(photos / "round")
    assert np.array_equal(vectors_of(photos, encoder.rename(tmp_path / "moved")), first)
    assert len(encoded) == 36
    assert not np.allclose(vectors_of(photos, write_small_encoder(encoder, seed=1)), first)


def test_an_interrupted_run_goes_on_where_it_stopped(photos, encoder, encoded, monkeypatch):
    def interrupt_the_second_batch(doing, done=None, total=None):
        if doing == "Encoding images" and done:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(encoding.progress, "report", interrupt_the_second_batch)
        with pytest.raises(KeyboardInterrupt):
            vectors_of(photos, encoder)
    assert len(encoded) == encoding.BATCH
    assert vectors_of(photos, encoder).any(axis=1).all()
    assert len(encoded) == 36


def test_a_damaged_cache_changes_no_result(photos, encoder, tmp_path):
    first = vectors_of(photos, encoder)
    next((tmp_path / "cache").glob("*.sqlite")).write_bytes(b"half a file" * 100)
    assert np.array_equal(vectors_of(photos, encoder), first)


def test_code_in_a_models_folder_is_never_run(photos, encoder, tmp_path):
    mark = tmp_path / "ran"
    (encoder / "own.py").write_text(f"open({str(mark)!r}, 'w').close()")
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (encoder / "config.json").write_text(json.dumps(own))
    with pytest.raises(InputError, match="never run"):
        vectors_of(photos, encoder)
    assert not mark.exists()


def test_pickled_weights_are_refused(photos, encoder):
    (encoder / "model.safetensors").rename(encoder / "pytorch_model.bin")
    with pytest.raises(InputError, match="can hold code"):
        vectors_of(photos, encoder)


def test_without_the_extra_the_message_has_the_command(photos, monkeypatch):
    monkeypatch.setattr(hub, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install .*\[embed\]"):
        find(photos)


def test_offline_the_message_has_the_command(photos, monkeypatch):
    def unreachable(*arguments, **options):
        raise ConnectionError

    need_the_extra()
    monkeypatch.setattr("huggingface_hub.snapshot_download", unreachable)
    with pytest.raises(InputError, match="hf download some/model"):
        find(photos, encoder="some/model")


def test_embed_without_text_is_refused():
    with pytest.raises(InputError, match="for text or images"):
        find(np.random.default_rng(0).normal(size=(40, 2)), np.arange(40) % 2, embed=True)


def test_without_the_flag_no_encoder_is_loaded(request):
    script = (
        "import sys, labnoise;"
        "labnoise.find(labnoise.read_table('examples/reviews.csv'), 'sentiment');"
        "assert not {'torch', 'transformers', 'huggingface_hub'} & set(sys.modules)"
    )
    ran = subprocess.run([sys.executable, "-c", script], cwd=request.config.rootpath)
    assert ran.returncode == 0
