"""Runs with --labnoise-update, each a real pytest process."""

import pytest


def rewritten(project, before):
    """The names whose stored entry is no longer as in `before`, none of which may be lost."""
    after = project.stored()
    assert after.keys() == before.keys()
    return [name for name in after if after[name] != before[name]]


def test_an_update_under_xdist_is_byte_identical_to_a_serial_one(project):
    project.lab()
    ran = project.update()
    ran.assert_outcomes(passed=20)
    ran.stdout.fnmatch_lines(["baselines/churn.jsonl: 20 added"])
    serial = project.file.read_bytes()
    project.file.unlink()
    project.update("-n", "2").assert_outcomes(passed=20)
    assert project.file.read_bytes() == serial
    assert [path.name for path in project.file.parent.iterdir()] == ["churn.jsonl"]
    project.run().assert_outcomes(passed=20)


def test_values_within_tolerance_are_left_alone_unless_forced(project):
    before = project.record()
    written = project.file.stat().st_mtime_ns
    project.lab("int(case.seed == 3), fingerprints={'libraries': 'numpy 2.1, scipy 1'}")
    project.update().stdout.fnmatch_lines(["*: 20 within tolerance and left alone"])
    assert (project.file.read_bytes(), project.file.stat().st_mtime_ns) == (before, written)
    project.update("--labnoise-force").stdout.fnmatch_lines(
        ["*: 20 changed", "  Changed: library versions (numpy 2.0 -> numpy 2.1)."]
    )
    assert project.stored()["knn-random-00pct-seed03"].values["accuracy"] == 501 / 600


def test_an_update_accepts_a_shift_so_that_the_next_run_passes(project):
    project.record()
    project.lab("-1")
    ran = project.update()
    assert ran.ret == 0
    ran.stdout.fnmatch_lines(["*: 10 changed, 10 within*", "  knn-random-20pct: 10 of 10 *-1 row)"])
    assert project.run().ret == 0


def test_an_update_of_selected_cases_lists_them_and_keeps_the_rest(project):
    project.record()
    before = project.stored()
    project.lab("-30")
    ran = project.update("-k", "20pct and seed00", "--labnoise-prune")
    ran.stdout.fnmatch_lines(["  knn-random-20pct: 1 of 1 seed, accuracy 0.833333 -> 0.783333 *"])
    assert rewritten(project, before) == ["knn-random-20pct-seed00"]


def test_updates_stopped_by_x_and_resumed_by_lf_keep_the_rest(project):
    project.record()
    before = project.stored()
    project.lab("-30", before="assert case.seed != 2")
    project.update("-x", "--labnoise-prune").assert_outcomes(passed=2, failed=1)
    assert len(rewritten(project, before)) == 2
    project.lab("-30")
    project.update("--lf", "--labnoise-prune").assert_outcomes(passed=1)
    assert len(rewritten(project, before)) == 3


def test_a_crashed_worker_fails_the_run_and_loses_no_entry(project):
    project.record()
    before = project.stored()
    project.lab("-30", before="if str(case) == 'knn-random-20pct-seed04': os._exit(1)")
    ran = project.update("-n", "2", "--labnoise-prune")
    assert ran.ret == 1
    assert before.keys() - rewritten(project, before) == {"knn-random-20pct-seed04"}


def test_an_empty_run_never_becomes_a_baseline(project):
    project.lab()
    project.update("-k", "nothing").stdout.fnmatch_lines(["*nothing was recorded."])
    assert not project.file.parent.exists()
    before = project.record()
    project.pytester.makepyfile(test_lab="def test_unrelated(): pass")
    project.update("--labnoise-prune").assert_outcomes(passed=1)
    assert project.file.read_bytes() == before


def test_a_case_removed_from_the_grid_is_stale_and_pruned_on_request(project):
    project.record(seeds=11)
    project.lab()
    ran = project.run("-k", "seed00", "-n", "2")
    assert ran.ret == 0
    ran.stdout.fnmatch_lines(["*: 2 stale entries*00pct-seed10*20pct-seed10*--labnoise-prune."])
    project.update().stdout.fnmatch_lines(["*: 2 stale entries*"])
    assert len(project.stored()) == 22
    project.update("--labnoise-prune", "-k", "seed00").stdout.fnmatch_lines(["*: 2 pruned*"])
    pruned = project.file.read_bytes()
    assert pruned == project.record()


@pytest.mark.parametrize(
    ("other", "arguments"),
    [({"change": "1"}, ["-n", "2"]), ({"grid": "models=['forest']"}, ["--labnoise-prune"])],
    ids=["same cases", "other cases"],
)
def test_two_labs_with_one_name_are_refused(project, other, arguments):
    project.lab()
    project.lab(module="test_other", **other)
    ran = project.update(*arguments)
    assert ran.ret == 1
    ran.stdout.fnmatch_lines(["*left as it was.*test_lab.py::*test_other.py::*its own name."])
    assert not project.file.exists()


def test_a_leak_fails_and_is_never_recorded(project):
    project.lab("leaks=('The scaler saw the test rows.',) if case.rate else ()")
    ran = project.update()
    ran.assert_outcomes(passed=10, failed=10)
    ran.stdout.fnmatch_lines(
        ["*: 10 not recorded*", "Leak in 10 cases of 'knn': The scaler saw the test rows."]
    )
    assert all("00pct" in name for name in project.stored())


def test_a_newer_format_is_refused_and_kept(project):
    newer = project.record().replace(b'{"format":2}', b'{"format":3}')
    project.file.write_bytes(newer)
    project.lab()
    ran = project.update("--labnoise-force")
    ran.assert_outcomes(failed=20)
    ran.stdout.fnmatch_lines(["*churn.jsonl has format 3*Upgrade labnoise."])
    assert project.file.read_bytes() == newer


def test_a_file_that_cannot_be_written_fails_the_run_with_a_message(project):
    # The folder does not exist while the tests read it, and is a file when the update writes.
    project.lab()
    project.pytester.makepyfile(test_z="def test_block(): open('baselines', 'w').close()")
    ran = project.update()
    assert ran.ret == 1
    ran.stdout.fnmatch_lines(["baselines/churn.jsonl is left as it was.*"])
    assert "Traceback" not in ran.stderr.str()


@pytest.mark.parametrize("flag", ["--labnoise-force", "--labnoise-prune"])
def test_only_the_update_flag_writes(project, flag):
    ran = project.run(flag)
    assert ran.ret == pytest.ExitCode.USAGE_ERROR
    ran.stderr.fnmatch_lines([f"*{flag}*needs --labnoise-update."])
