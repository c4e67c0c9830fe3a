"""Changes that fail the gate whatever the scores do."""

import math
from collections.abc import Iterator
from functools import lru_cache

from labnoise.gate.profiles import wording
from labnoise.gate.profiles.changes import MIN_RESCALING, input_changes
from labnoise.gate.profiles.column_faults import column_faults, gives_more_away, total_information
from labnoise.gate.profiles.rows import SIDES, Pair, cohens_h
from labnoise.gate.profiles.skews import has_new_skew
from labnoise.gate.profiles.wording import quoted, sentence, share, times
from labnoise.lab.profile import MatrixProfile, Profile

MAX_SENTENCES = 4
MIN_DUPLICATES = 0.02
# Tidying up removes fewer training rows than this.
MIN_ROWS_LOST = 0.08


@lru_cache(maxsize=64)
def input_faults(before: Profile, after: Profile) -> tuple[str, ...]:
    """Sentences, the gravest first."""
    pair = Pair(before, after)
    return tuple(map(sentence, [*column_faults(pair), *_in_rows(pair)]))[:MAX_SENTENCES]


@lru_cache(maxsize=64)
def step_faults(before: Profile, after: Profile, *, same_settings: bool) -> tuple[str, ...]:
    """Only the first, since it carries on into the steps after it."""
    pair = Pair(before, after)
    found = [*_in_matrices(pair), *_in_output(pair, same_settings=same_settings)]
    return tuple(map(sentence, found[:1]))


def _in_rows(pair: Pair) -> Iterator[str]:
    for side in SIDES:
        before, after = getattr(pair.before, side), getattr(pair.after, side)
        # Where rows coincide by nature, more rows coincide more often.
        expected = before.single ** max(after.n_rows / before.n_rows, 1)
        # Rows repeat in pairs at least, so there are half as many independent ones.
        error = math.sqrt(2 / before.n_rows + 2 / after.n_rows)
        fell = cohens_h(after.single, expected) > pair.z(1) * error
        if fell and expected - after.single > MIN_DUPLICATES:
            yield (
                f"rows are duplicated: {share(1 - after.single)} of {wording.SIDE_NAMES[side]} "
                f"have a copy, where {share(1 - before.single)} had"
            )
            break
    sizes = pair.before.train.n_rows, pair.after.train.n_rows
    # A rolling window would move the test rows too, or keep the training rows' number.
    if pair.same_side("test") and sizes[1] < (1 - MIN_ROWS_LOST) * sizes[0]:
        yield f"{share(1 - sizes[1] / sizes[0])} of the training rows are gone, but no test row"
    # Corrections would change the classes' sizes, and make the labels fit the columns better.
    same_sizes = pair.before.class_sizes == pair.after.class_sizes
    if (
        pair.is_relabelled
        and same_sizes
        and total_information(pair.after) < total_information(pair.before)
    ):
        yield "labels have moved between rows: the rows and the size of each class are as recorded"


def _in_matrices(pair: Pair) -> Iterator[str]:
    old_input, new_input = pair.before.wide, pair.after.wide
    if old_input and new_input:
        if gives_more_away(pair, old_input.giveaway, new_input.giveaway):
            yield f"column {new_input.giveaway_column} of the input's numbers gives the label away"
        yield from _in_matrix(pair, "the input", old_input, new_input)
    stored = {step.name: step for step in pair.before.steps}
    for step in pair.after.steps:
        name = f"the output of step {quoted(step.name)}"
        yield from _in_matrix(pair, name, stored.get(step.name), step)


def _in_matrix(
    pair: Pair, name: str, old: MatrixProfile | None, new: MatrixProfile
) -> Iterator[str]:
    if old and (old.width == new.width or not pair.same_rows):
        # Among other rows, a column that hardly varied may be constant by chance.
        excused = old.train.constant if pair.same_rows else old.width - old.train.varied
        if new.train.constant > excused and new.train.varied < old.train.varied:
            yield f"{name} has columns that have gone constant or empty"
    if old is None and not new.is_fixed:
        return  # a step that learns from the labels may treat training rows differently by design
    if has_new_skew(pair, [old] if old else pair.before.steps, new):
        column = f", most in column {new.skewed_column}" if new.skewed_column >= 0 else ""
        yield f"{name} differs between the training and the test rows{column}"


def _in_output(pair: Pair, *, same_settings: bool) -> Iterator[str]:
    """On other rows, the scores are too rough to vouch for a change in what the classifier gets."""
    old, new = pair.before.output, pair.after.output
    if pair.same_rows or old is None or new is None:
        return
    rescaled = any(o and wording.rescaling(o.train, n.train) for o, n in pair.columns if n.is_used)
    if same_settings and not (rescaled and input_changes(pair.before, pair.after)):
        return
    advice = "on other rows than those recorded, the scores cannot show whether that is harmless"
    if new.train.gaps > 0 and old.train.gaps == 0:
        yield f"the classifier's input now has gaps; {advice}"
    if pair.after.scale_matters and old.train.scale and new.train.scale:
        ratio = new.train.scale / old.train.scale
        if abs(math.log(ratio)) > math.log(MIN_RESCALING):
            yield f"the classifier's input is {times(ratio)} than recorded; {advice}"
