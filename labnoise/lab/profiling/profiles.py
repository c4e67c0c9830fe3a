"""Each model's profile, measured when it is first asked for."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from labnoise.lab.fitting import Learner
from labnoise.lab.profile import Profile
from labnoise.lab.profiling.columns import RowLayout
from labnoise.lab.profiling.inputs import input_profile
from labnoise.lab.profiling.matrices import as_matrix, matrix_profile
from labnoise.lab.setup import Setup
from labnoise.lab.split import Features
from labnoise.models.seeding import run_seeded
from labnoise.models.steps import (
    Step,
    columns_dropped,
    fit_step,
    inner_steps,
    preprocessing,
    step_names,
)
from labnoise.models.structure import pipeline_in, scale_matters
from labnoise.stats.arrays import Ints
from labnoise.threads import one_thread


class Profiles:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._of_input: dict[Features, tuple[Profile, RowLayout]] = {}
        self._of_model: dict[str, Profile] = {}

    def of(self, model: str) -> Profile:
        if model not in self._of_model:
            learner = self._setup.learners[model]
            with one_thread(), warnings.catch_warnings(action="ignore"):
                if learner.inputs not in self._of_input:
                    self._of_input[learner.inputs] = input_profile(self._setup, learner.inputs)
                profile, layout = self._of_input[learner.inputs]
                profile, _ = run_seeded(lambda: _with_steps(profile, learner, layout), 0)
            self._of_model[model] = profile
        return self._of_model[model]

    def times(self, model: str) -> Sequence[Ints]:
        """See `RowLayout.times`."""
        self.of(model)
        return self._of_input[self._setup.learners[model].inputs][1].times


def _with_steps(profile: Profile, learner: Learner, layout: RowLayout) -> Profile:
    """As far as the steps run. The cases show the error of one that does not."""
    path, pipeline = pipeline_in(learner.model.source)
    steps, output, dropped = [], None, set()
    with suppress(Exception):  # the user's steps may raise anything
        for step, is_fixed in _steps(learner, layout):
            train, test = as_matrix(step.train), as_matrix(step.test)
            steps.append(matrix_profile(step.name, train, test, layout, is_fixed=is_fixed))
            if pipeline and step.name == path + preprocessing(pipeline)[0][0]:
                dropped = columns_dropped(step.fitted, learner.features.train)
        if steps:
            output = steps[-1]
        elif scale_matters(learner.model.source):
            sides = map(as_matrix, (learner.features.train, learner.features.test))
            output = matrix_profile("input", next(sides), next(sides), layout)
    return replace(
        profile,
        columns=tuple(replace(each, is_used=each.name not in dropped) for each in profile.columns),
        steps=tuple(steps),
        step_names=tuple(step_names(path, pipeline)),
        output=output,
        scale_matters=scale_matters(learner.model.source),
    )


def _steps(learner: Learner, layout: RowLayout) -> Iterator[tuple[Step, bool]]:
    """Each step as fitted on the true labels, and whether those or a seed could have mattered."""
    prefix, pipeline = pipeline_in(learner.model.source)
    shared = {step.name: step for step in learner.shared().steps}
    train, test = learner.features.train, learner.features.test
    labels = learner.classes[layout.labels[layout.train]]
    for name, unfitted in preprocessing(pipeline) if pipeline else ():
        if not hasattr(unfitted, "transform"):
            continue  # it resamples the training rows
        step = shared.get(name) or fit_step(prefix + name, unfitted, train, test, labels, 0)
        inner = list(inner_steps(step.name, step.fitted, train, test))
        yield from ((each, name in shared) for each in (*inner, step))
        train, test = step.train, step.test
