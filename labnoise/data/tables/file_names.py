"""Users' names for people and classes, as names of files."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

LONGEST_STEM = 50  # characters, of up to four bytes each
DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)  # reserved on Windows


def file_stems(names: Iterable[str]) -> dict[str, str]:
    """A file name for each that is safe, and distinct where case and accents' encoding are not."""
    safe = {}
    for name in names:
        stem = re.sub(r"[^\w.@ +-]", "_", unicodedata.normalize("NFC", name))[:LONGEST_STEM]
        safe[name] = stem.strip(". -") if not DEVICE.match(stem) else f"_{stem}"
    used = Counter(stem.casefold() for stem in safe.values())
    return {
        name: stem
        if stem == name and used[stem.casefold()] == 1
        else f"{stem or '_'}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
        for name, stem in safe.items()
    }
