"""Set-up shared by tests/ and benchmarks/."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest

# Before numpy loads: unpinned threads make small fits about ten times slower.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

pytest_plugins = ["pytester", "benchmarks.study.report"]


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets with known truth."""
    folder = os.environ.get("LABNOISE_DATA")
    if not folder:
        pytest.skip("set LABNOISE_DATA to the folder of real data sets")
    if not Path(folder).is_dir():
        pytest.fail(f"LABNOISE_DATA names {folder}, which is not a folder")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Tests leave the user's cache of vectors alone, unless `LABNOISE_CACHE` names one."""
    with pytest.MonkeyPatch.context() as patch:
        folder = os.environ.get("LABNOISE_CACHE") or tmp_path_factory.mktemp("vectors")
        patch.setenv("LABNOISE_CACHE", str(folder))
        yield


@dataclass(frozen=True)
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run the command line in this process: `cli("find", path, "--label", "y").code`."""
    from labnoise.cli.app import main

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Ran(stopped.value.code or 0, *capsys.readouterr())

    return run
