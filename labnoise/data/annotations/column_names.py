"""What a column's name says about it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

PERSON = (
    r"an+ot[a-z]*r|worker|rater|judge|coder|reviewer|label+er|observer|grader|assessor|evaluator"
    r"|contributor|respondent|participant|person|user|tagger|listener|volunteer|turker"
    r"|clinician|physician|radiologist|pathologist"
)
# Alone, these head a column of answers more often than one of names.
ALSO_PERSON = "ann|expert|human|reader|marker"
PERSON_ID = re.compile(
    rf"(.* )?(({PERSON}|email( address)?)s?|({PERSON}|{ALSO_PERSON}) ?(id|name|no|number|code))"
)
NUMBERED_PERSON = re.compile(
    rf"(.* )?({PERSON}|{ALSO_PERSON}) (\d+|[a-z])( .*)?|({PERSON}) \w+|[raj] \d+|[a-z]"
)
ITEM_ID = re.compile(r"unnamed 0|index|unit|subject|target|(.* )?u?ids?")
NUMBERED_ITEM = re.compile(r"(q|question|item|unit|task|case|image|ticket|sentence)( .*)? \d+.*")
RESULT = re.compile(
    r"(.* )?(outcome|result|resolved|resolution|agreed|correct|reference|adjudicator"
    r"|tie ?break(er)?|count|sum|sd|std|confidence|certainty|difficulty|flag|freq(uency)?)"
    r"|n|mode|class|category|decision|verdict|answer|score|rating|target"
)
DECISION = (
    r"(?i)(gold|(ground[ _-]?)?truth|final|consensus|majority|adjudicated|resolved)"
    r"([ _-]?(labels?|standard|vote))?"
)
FREQUENCY = re.compile("n|count|freq(uency)?|weight")
NOT_AN_ANNOTATOR = re.compile(
    r"(.* )?(gold|truth|groundtruth|consensus|majority|final|adjudicated|prediction|total|mean"
    r"|average|avg|median|agreement)(label|vote)?( .*)?|true( ?label)?|id|text|notes?|comments?"
    r"|unnamed \d+"
)


def words_of(name: object) -> list[str]:
    """`raterA_1` as rater, a and 1."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def is_named(name: object, pattern: re.Pattern[str]) -> bool:
    return pattern.fullmatch(" ".join(words_of(name))) is not None


def families(names: Iterable[Any]) -> list[list[Any]]:
    """Sets of names that differ in one word alone, such as `r1` and `r2`. The largest first."""
    alike = defaultdict(list)
    for name in names:
        words = words_of(name)
        for at in range(len(words) if len(words) > 1 else 0):
            alike[(*words[:at], "", *words[at + 1 :])].append(name)
    found = {tuple(family) for family in alike.values() if len(family) > 1}
    return [list(family) for family in sorted(found, key=lambda one: (-len(one), str(one)))]
