"""Give a dataset the vectors of its images, and of its texts if the user asked for those."""

import hashlib
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from PIL import Image

from labnoise import progress
from labnoise.data.dataset.dataset import Dataset
from labnoise.data.dataset.pretrained import Pretrained
from labnoise.data.images.images import Images, UnreadableImage
from labnoise.data.images.outlines import N_EDGES, edges, is_blank, without_margins
from labnoise.data.images.pixels import open_image
from labnoise.errors import InputError
from labnoise.models.pretrained.cache import cache_folder, open_cache
from labnoise.models.pretrained.hub import ModelFiles, model_files
from labnoise.models.pretrained.language import is_english
from labnoise.stats.arrays import Floats

FOR_IMAGES = "facebook/dinov2-small"
FOR_ENGLISH = "intfloat/e5-small-v2"
FOR_ANY_LANGUAGE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BATCH = 16  # small enough to stay in the processor's cache
LONGEST_SIDE = 448  # enough for any usual encoder, after margins are cut
LONGEST_TEXT = 2_000  # letters, which is more than an encoder reads
DECODERS = 2  # threads; each may hold a whole image

# From some keys to their vectors. A key that cannot be encoded is left out.
Encode = Callable[[Sequence[str]], Mapping[str, Floats]]


def with_pretrained(dataset: Dataset) -> Dataset:
    """As it is, if it has its vectors or needs none."""
    texts = [column.name for column in dataset.columns if column.use == "text"]
    is_asked = dataset.embed or bool(dataset.encoders)
    if dataset.pretrained is not None or not (dataset.images or is_asked):
        return dataset
    if dataset.images is None and not texts:
        raise InputError(
            "--embed and --encoder are for text or images, and no column was read as either."
            " Name a column of images with --image."
        )
    with progress.showing():
        chosen = {files.is_for_images: files for files in map(model_files, dataset.encoders)}
        _check_encoders(chosen, len(dataset.encoders), {True: dataset.images, False: texts})
        found = Pretrained()
        if dataset.images:
            found = _of_images(dataset.images, chosen.get(True) or model_files(FOR_IMAGES))
        if texts and (dataset.embed or False in chosen):
            found = _with_texts(found, dataset.features[texts], chosen.get(False))
    return replace(dataset, pretrained=found, notes=(*dataset.notes, *found.notes))


def _check_encoders(
    chosen: Mapping[bool, ModelFiles], n_named: int, data: Mapping[bool, object]
) -> None:
    if len(chosen) < n_named:
        raise InputError("--encoder takes one model for images and one for text, at most.")
    for is_for_images, files in chosen.items():
        if not data[is_for_images]:
            kind = "images" if is_for_images else "text"
            raise InputError(f"The encoder {files.name} is for {kind}, and the data has none.")


def _of_images(images: Images, files: ModelFiles) -> Pretrained:
    """A cached vector is the network's, then the edges, then whether the image is blank."""
    digests = images.digests.fillna("").tolist()
    sources = dict(zip(digests, images.sources, strict=True))
    faults: dict[str, str] = {}

    @cache
    def network() -> Callable[[Sequence[Image.Image]], Floats]:
        from labnoise.models.pretrained.networks import image_network

        return image_network(files)

    def prepared(key: str) -> Image.Image | None:
        try:
            return without_margins(open_image(sources[key], LONGEST_SIDE))
        except UnreadableImage as fault:
            faults[key] = str(fault)
            return None

    def encode(keys: Sequence[str]) -> dict[str, Floats]:
        # The threads share Python's filters, and each would undo the other's.
        with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(DECODERS) as pool:
            read = {key: x for key, x in zip(keys, pool.map(prepared, keys), strict=True) if x}
        vectors = network()(list(read.values())) if read else np.zeros(0)
        return {
            key: np.r_[vector, edges(image), is_blank(image)]
            for (key, image), vector in zip(read.items(), vectors, strict=True)
        }

    vectors, notes = _cached(files, digests, sorted(sources.keys() - {""}), encode, "images")
    skipped = {
        row: faults.get(key) or _fault(images, row)
        for row, key in enumerate(digests)
        if not key or key in faults
    }
    if len(skipped) == len(digests):
        raise InputError(f"No image in {images.column!r} can be read: {skipped[0]}.")
    return Pretrained(
        looks=vectors[:, : -N_EDGES - 1],
        edges=vectors[:, -N_EDGES - 1 : -1],
        is_blank=vectors[:, -1] > 0,
        skipped=skipped,
        notes=(f"Encoded the images with {files.name}.", *notes),
    )


def _fault(images: Images, row: int) -> str:
    try:
        open_image(images.sources[row], 1)
    except UnreadableImage as fault:
        return str(fault)
    return "it changed while it was read"


def _with_texts(found: Pretrained, table: pd.DataFrame, files: ModelFiles | None) -> Pretrained:
    """Each column is encoded by itself, so that a long one cannot crowd out the next."""
    texts = [text[:LONGEST_TEXT] for name in sorted(table.columns) for text in table[name].tolist()]
    written = sorted(filter(None, set(texts)))
    if not written:
        return found
    files = files or model_files(FOR_ENGLISH if is_english(written) else FOR_ANY_LANGUAGE)
    # The E5 models were trained with this before every text.
    prefix = "query: " * bool(re.search(r"\be5\b", files.name))
    keys = {text: hashlib.sha256(f"{prefix}{text}".encode()).hexdigest()[:32] for text in written}
    by_key = {key: text for text, key in keys.items()}

    @cache
    def network() -> Callable[[Sequence[str]], Floats]:
        from labnoise.models.pretrained.networks import text_network

        return text_network(files)

    def encode(some: Sequence[str]) -> dict[str, Floats]:
        return dict(zip(some, network()([prefix + by_key[key] for key in some]), strict=True))

    # Texts of like length need little padding.
    wanted = [keys[text] for text in sorted(written, key=len)]
    vectors, notes = _cached(files, [keys.get(text, "") for text in texts], wanted, encode, "texts")
    meanings = np.hstack(np.split(vectors, table.shape[1]))
    note = f"Encoded the text with {files.name}."
    return replace(found, meanings=meanings, notes=(*found.notes, note, *notes))


def _cached(
    files: ModelFiles, keys: Sequence[str], wanted: Sequence[str], encode: Encode, what: str
) -> tuple[Floats, list[str]]:
    """A row for each of `keys`, of zeros if it has no vector; and notes. `wanted` has each once."""
    progress.report(f"Looking for {what} that were encoded before")
    with open_cache(files.digest) as store:
        known = {key for key, _ in store.read(wanted)}
        new = [key for key in wanted if key not in known]
        for start in range(0, len(new), BATCH):
            progress.report(f"Encoding {what}", len(known) + start, len(wanted))
            store.write(encode(new[start : start + BATCH]))
        codes, distinct = pd.factorize(np.array(keys, object))
        place, vectors = {key: at for at, key in enumerate(distinct)}, np.zeros((len(distinct), 0))
        for key, vector in store.read(wanted):
            if not vectors.size:
                vectors = np.zeros((len(distinct), len(vector)), vector.dtype)
            vectors[place[key]] = vector
    lost = (
        f"The cache in {cache_folder()} is damaged or cannot be written; LABNOISE_CACHE moves it."
    )
    return vectors[codes], [] if store.is_kept else [lost]
