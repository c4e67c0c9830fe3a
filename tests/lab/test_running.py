import socket

import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from labnoise import Dataset, InputError
from labnoise.lab.running import cluster as cluster_module
from tests.lab.small import FEATURES, LABELS, Broken, KillsOneWorker, small_lab

PARTS = {"finders": ["top-k"], "repairs": ["remove"], "answer_keys": ["noisy"]}


def interrupt(lab, journal, after=10):
    def stop(done, total):
        if done >= after:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        lab.run(jobs=1, journal=journal, progress=stop)


def assert_same(results, expected):
    pd.testing.assert_frame_equal(results.measures, expected.measures)
    assert str(results) == str(expected)


def test_results_are_the_same_for_any_number_of_workers():
    assert_same(small_lab(**PARTS).run(jobs=2), small_lab(**PARTS).run(jobs=1))


def test_resume_runs_only_what_is_left_even_after_a_torn_line(tmp_path):
    journal, counts = tmp_path / "run.journal", []
    interrupt(small_lab(**PARTS), journal)
    journal.write_text(journal.read_text() + '[["damage","","tr')
    resumed = small_lab(**PARTS).run(
        jobs=1, journal=journal, resume=True, progress=lambda done, total: counts.append(done)
    )
    assert counts[0] > 10
    assert_same(resumed, small_lab(**PARTS).run(jobs=1))
    assert not journal.exists()


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"dataset": Dataset.from_arrays(FEATURES * 2, LABELS)}, "data"),
        ({"models": {"bayes": GaussianNB(var_smoothing=0.1)}}, "models"),
        ({"pairs": [(0, 1)]}, "noise"),
        ({"metric": "macro_f1"}, "metric"),
    ],
)
def test_resume_refuses_a_change_and_keeps_the_journal(tmp_path, changes, named):
    journal = tmp_path / "run.journal"
    interrupt(small_lab(), journal)
    kept = journal.read_bytes()
    with pytest.raises(InputError, match=f"Cannot resume: the {named} .*changed"):
        small_lab(**changes).run(journal=journal, resume=True)
    assert journal.read_bytes() == kept


def test_resume_refuses_a_change_that_no_setting_shows(tmp_path):
    columns = [0, 1, 2, 3]
    models = {"m": make_pipeline(FunctionTransformer(lambda rows: rows[:, columns]), GaussianNB())}
    interrupt(small_lab(models=models), tmp_path / "j", after=4)
    del columns[1:]
    with pytest.raises(InputError, match="predictions of the model 'm' changed"):
        small_lab(models=models).run(journal=tmp_path / "j", resume=True)


def test_a_journal_never_replaces_another_file(tmp_path):
    (tmp_path / "data.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="not a journal"):
        small_lab().run(journal=tmp_path / "data.csv")
    assert (tmp_path / "data.csv").read_text() == "a,b\n1,2\n"


def test_a_worker_that_dies_is_a_clear_error(tmp_path):
    with pytest.raises(InputError, match="worker process died"):
        small_lab(models={"m": KillsOneWorker(str(tmp_path / "died"))}).run(jobs=2)


def test_a_cluster_gives_the_serial_results_even_when_a_worker_is_killed(tmp_path):
    from distributed import LocalCluster

    marker = tmp_path / "died"
    models = {"bayes": GaussianNB(), "killer": KillsOneWorker(str(marker)), "broken": Broken()}
    with LocalCluster(
        n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        results = small_lab(models=models, **PARTS).run(scheduler=cluster.scheduler_address)
    assert marker.exists()
    assert_same(results, small_lab(models=models, **PARTS).run(jobs=1))


def test_an_adaptive_cluster_is_given_tasks_before_it_has_a_worker(monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(cluster_module, "WORKER_SECONDS", 30)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, threads_per_worker=1, **local) as cluster:
        cluster.adapt(minimum=0, maximum=1, interval="100ms")
        assert not small_lab(seeds=1).run(scheduler=cluster.scheduler_address).failures


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(InputError, match=f"No Dask scheduler answers at {address}"):
            small_lab().run(scheduler=address)
