import sys
import threading

from labnoise import progress


def test_a_short_run_prints_nothing(capsys):
    with progress.showing():
        progress.report("Reading")
    assert capsys.readouterr() == ("", "")


def test_a_long_run_says_how_far_it_is(monkeypatch):
    counted = threading.Event()

    def write(line):
        if line.startswith("Encoding: 1,200 of 3,000"):
            counted.set()

    monkeypatch.setattr(progress, "QUIET_SECONDS", 0.01)
    monkeypatch.setattr(progress, "LOG_SECONDS", 0.01)
    monkeypatch.setattr(sys.stderr, "write", write)
    with progress.showing():
        progress.report("Encoding", 1_200, 3_000)
        assert counted.wait(30)
