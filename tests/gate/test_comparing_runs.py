"""Ordinary runs, each a real pytest process."""

from xml.etree import ElementTree


def summary(ran):
    start = max(n for n, line in enumerate(ran.outlines) if "= labnoise baselines =" in line)
    return [line for line in ran.outlines[start + 1 : -1] if line]


def test_a_missing_baseline_fails_names_the_flag_and_writes_nothing(project):
    project.lab()
    ran = project.run()
    ran.assert_outcomes(failed=20)
    ran.stdout.fnmatch_lines(
        ["*seed00 has no baseline in baselines/churn.jsonl*--labnoise-update."]
    )
    assert not project.file.parent.exists()


def test_changed_fingerprints_and_scattered_drift_pass_in_silence(project):
    before = project.record()
    project.lab("(2, -1, 0, 1, -2)[case.seed % 5], fingerprints=dict(model='m2', data='d2')")
    ran = project.run()
    ran.assert_outcomes(passed=20)
    assert ran.ret == 0
    assert "labnoise baselines" not in ran.stdout.str()
    assert project.file.read_bytes() == before


def test_240_failures_read_as_a_few_lines_that_name_the_cause(project):
    grid = {"models": ("forest", "knn"), "rates": (0, 0.1, 0.2, 0.3, 0.4, 0.5), "seeds": 40}
    before = project.record(**grid)
    project.lab(
        "-30 * (case.model == 'knn'), fingerprints={'model': 'm2'}, settings={'n_neighbors': '1'}",
        grid=f"**{grid}",
    )
    ran = project.run()
    ran.assert_outcomes(failed=240, passed=240)
    cause = "Changed: the preprocessing or model settings (n_neighbors: 15 -> 1)."
    ran.stdout.fnmatch_lines(
        [
            "knn-random-00pct-seed00: accuracy expected 0.833333, obtained 0.783333 (-30 rows), "
            "tolerance 0.00833333 (5 rows)",
            cause,
        ],
        consecutive=True,
    )
    lines = summary(ran)
    assert len(lines) == 9
    assert lines[0] == "baselines/churn.jsonl: 240 of 480 out of tolerance"
    assert lines[1].strip() == cause
    assert lines[2].startswith("  knn-random-00pct: one fit, shared by 40 seeds, accuracy 0.8333")
    assert lines[3].endswith("10pct: 40 of 40 seeds, accuracy 0.8658 -> 0.8158 (-30 rows)")
    assert project.file.read_bytes() == before


def test_a_consistent_shift_fails_the_run_under_xdist_and_in_junit_xml(project):
    project.record()
    project.lab("-1")
    ran = project.run("-n", "2", "--junitxml=report.xml")
    assert ran.ret == 1
    ran.assert_outcomes(passed=20, failed=1)
    # The ten seeds at rate 0 are one fit, and no evidence of a shift.
    (shift,) = [line for line in summary(ran) if "consistent shift in" in line]
    assert shift.startswith("  knn-random-20pct: consistent shift in accuracy, -1 row on average")
    (failure,) = ElementTree.parse(project.pytester.path / "report.xml").iter("failure")
    assert "consistent shift" in failure.text


def test_last_failed_repeats_a_shift_until_it_is_gone(project):
    project.record()
    project.lab("-1")
    project.pytester.makepyfile(test_other="def test_other(): pass")
    project.run().assert_outcomes(passed=21, failed=1)
    project.run("--lf").assert_outcomes(passed=20, failed=1)
    project.lab("0 + 0")
    project.run("--lf").assert_outcomes(passed=20)


def test_a_few_selected_cases_are_judged_alone_and_leave_nothing_stale(project):
    project.record()
    project.lab("-2")
    ran = project.run("-k", "seed01 or seed02")
    ran.assert_outcomes(passed=4, deselected=16)
    assert "labnoise baselines" not in ran.stdout.str()


def test_rows_sets_the_tolerance(project):
    project.record()
    project.lab("-9 - case.seed", options="rows=9")
    project.run("-k", "20pct and (seed00 or seed01)").assert_outcomes(passed=1, failed=1)


def test_a_solver_that_did_not_converge_is_said_once(project):
    project.record()
    project.lab("warnings=('The solver did not\\nconverge.',) if case.rate else ()")
    ran = project.run()
    ran.assert_outcomes(passed=20)
    assert summary(ran) == ["Warning in 10 cases of 'knn': The solver did not converge."]


def test_a_case_that_is_never_checked_fails(project):
    project.lab(before="return", grid="seeds=1")
    ran = project.run()
    ran.assert_outcomes(failed=2)
    ran.stdout.fnmatch_lines(["*never calls baseline.check*"])


def test_a_failure_that_a_test_expects_is_not_held_against_the_run(project):
    project.record()
    project.lab()
    project.pytester.makepyfile(
        test_expected="""
        import pytest
        from results import cases, result

        @pytest.mark.parametrize("case", cases()[:1])
        def test_caught(case, baseline):
            with pytest.raises(pytest.fail.Exception):
                baseline.check(result(case, -50))

        @pytest.mark.xfail(strict=True)
        def test_known(baseline):
            baseline.check(result(cases()[1], -50, grid=cases()))
        """
    )
    ran = project.run()
    ran.assert_outcomes(passed=21, xfailed=1)
    assert "labnoise baselines" not in ran.stdout.str()
