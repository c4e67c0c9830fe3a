"""The built-in models, and users' own by name."""

import sys
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier

from labnoise.errors import InputError, unknown_name
from labnoise.models.interface import Model, as_model


def _network(early_stopping: bool) -> Any:
    return MLPClassifier(
        (64,), learning_rate_init=0.01, max_iter=1000, early_stopping=early_stopping
    )


BUILT_IN: dict[str, Callable[[], Any]] = {
    # Its solver uses no randomness; a fixed seed lets equal fits be shared between cases.
    "logistic": lambda: LogisticRegression(max_iter=2000, random_state=0),
    "forest": lambda: RandomForestClassifier(300),
    "knn1": lambda: KNeighborsClassifier(1),
    "knn15": lambda: KNeighborsClassifier(15),
    "network": lambda: _network(early_stopping=False),
    "network_early": lambda: _network(early_stopping=True),
}
DEFAULT_MODELS = ("logistic", "forest", "knn1", "knn15")


def named_models(models: Mapping[str, Any] | Iterable[str] | str) -> dict[str, Any]:
    """Each model under the name that its cases carry. A built-in one stays its own name."""
    if isinstance(models, Mapping):
        return {str(name): model for name, model in models.items()}
    if hasattr(models, "fit") or callable(models):
        raise InputError('Give the model a name, as in models={"mine": model}.')
    given = list(dict.fromkeys([models] if isinstance(models, str) else models))
    if not all(isinstance(path, str) for path in given):
        raise InputError('Give each model a name, as in models={"mine": model}.')
    short = [path.rpartition(":")[2] for path in given]
    return {
        name if short.count(name) == 1 else path: path
        for name, path in zip(short, given, strict=True)
    }


def is_built_in(model: Any) -> bool:
    return isinstance(model, str) and model in BUILT_IN


def load_model(name: str, model: Any) -> Model:
    """From a built-in name, a `package.module:name`, or anything that `as_model` takes."""
    if is_built_in(model):
        return as_model(BUILT_IN[model]())
    if isinstance(model, str):
        if ":" not in model:
            raise unknown_name("model", model, [*BUILT_IN, "package.module:name"])
        model = imported(model, "model")
    return as_model(model, f"Model {name!r}")


def imported(path: str, what: str) -> Any:
    module_name, _, attribute = path.rpartition(":")
    # An installed command does not look in the current folder, where the user's module is.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        module = import_module(module_name.removesuffix(".py"))
    except (Exception, SystemExit) as error:  # importing runs the user's code
        raise InputError(
            f"Cannot import {module_name!r} for {what} {path!r}. Write it as package.module:name. "
            f"{type(error).__name__}: {error}"
        ) from error
    if not hasattr(module, attribute):
        public = [name for name in dir(module) if not name.startswith("_")]
        raise unknown_name(f"name in {module_name}:", attribute, public)
    return getattr(module, attribute)
