"""Whether texts need an encoder that knows more than English."""

import re
from collections.abc import Sequence

# Most English sentences have one of the first. The second are no common word of another language.
ENGLISH = re.compile(
    r"\b(the|and|you|your|that|it|with|this|my|are|have|has|not|what|how|be|from|they|but|can|its"
    r"|of|to|for|at|on|as|by|is)\b"
)
SURE = re.compile(r"\b(the|and|you|that|it|with|this|my|are|have|not|what|how|from)\b")
TEXTS_SAMPLED, MAX_LETTERS = 2_000, 1_000
MIN_WORDS = 6
MAX_FOREIGN = 0.25


def is_english(texts: Sequence[str]) -> bool:
    sample = [text[:MAX_LETTERS].lower() for text in texts[:: len(texts) // TEXTS_SAMPLED + 1]]
    in_other_scripts = sum(map(_is_in_another_script, sample)) / len(sample)
    sentences = [text for text in sample if len(text.split()) >= MIN_WORDS] or sample
    foreign = sum(not ENGLISH.search(text) for text in sentences) / len(sentences)
    surely = sum(bool(SURE.search(text)) for text in sentences) / len(sentences)
    return in_other_scripts < MAX_FOREIGN / 5 and foreign < MAX_FOREIGN and surely > MAX_FOREIGN


def _is_in_another_script(text: str) -> bool:
    letters = [sign for sign in text if sign.isalpha()]
    return sum(sign > "\u024f" for sign in letters) > len(letters) / 2
