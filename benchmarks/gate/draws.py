"""Which changes a run makes. A draw's text is enough to make the same change again."""

from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np

from benchmarks.gate import faults, harmless, later_faults, later_harmless
from benchmarks.gate.edits import pick, some
from benchmarks.gate.projects import PROJECTS, sample

HARMLESS = [*harmless.KINDS, *later_harmless.KINDS]
FAULTS = [*faults.KINDS, *later_faults.KINDS]
KINDS = {kind.name: kind for kind in (*HARMLESS, *FAULTS)}
SAMPLES = 4


@dataclass(frozen=True)
class Draw:
    """`sample` seeds the recorded rows. `rows` is `living` if they move on before a fault."""

    project: str
    sample: int
    kind: str
    rows: str
    seed: int

    def __str__(self):
        return f"{self.project}/{self.sample}/{self.kind}/{self.rows}/{self.seed}"

    @property
    def is_fault(self):
        return KINDS[self.kind] in FAULTS


def parse(text):
    project, data_seed, kind, rows, seed = text.split("/")
    return Draw(project, int(data_seed), kind, rows, int(seed))


def plan(count, seed=0, batch=None, samples=SAMPLES):
    """`count` harmless changes and as many faults. Another seed also gives other samples."""
    data_seeds = range(seed * SAMPLES, seed * SAMPLES + samples)
    draws = []
    for kinds, states in ((HARMLESS, ["unchanged"]), (FAULTS, ["unchanged", "living"])):
        chosen = [kind for kind in kinds if batch in (None, kind.batch)]
        for position, project in enumerate(PROJECTS):
            rng = np.random.default_rng([seed, len(states), position])
            fitting = [kind for kind in chosen if project in kind.projects]
            order = some(rng, fitting, len(fitting))
            for turn in range(len(range(position, count, len(PROJECTS))) if order else 0):
                lap, place = divmod(turn, len(order))
                # So that each kind meets both states, however many kinds there are.
                rows = states[(lap + place + position) % len(states)]
                kind, draw_seed = order[place].name, int(rng.integers(10**6))
                draws.append(Draw(project, pick(rng, data_seeds), kind, rows, draw_seed))
    return draws


def changed(draw):
    rng = np.random.default_rng([draw.seed, crc32(draw.kind.encode())])
    project = sample(draw.project, draw.sample)
    if draw.rows == "unchanged":
        return KINDS[draw.kind].apply(project, rng)
    lived = pick(rng, harmless.LIVING)(project, rng)
    faulty = KINDS[draw.kind].apply(lived, rng)
    return replace(faulty, change=f"{lived.change}; {faulty.change}")
