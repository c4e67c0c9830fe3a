"""What a real pytest process shows and writes, for real labs."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from labnoise.gate.store import read_entries

HERE = Path(__file__).parent
GATE = """
import os
import pytest
from churn import customers, lab_of, pipeline

table, model = customers(600), pipeline()
exec(os.environ.get("CHANGE", ""))
lab = lab_of(table, model=model, name="churn", seeds=2)

@pytest.mark.parametrize("case", lab.cases(), ids=str)
def test_case(case, baseline):
    baseline.check(lab.run_case(case))
"""


@pytest.fixture
def churn(project):
    shutil.copy(HERE / "churn.py", project.pytester.path)
    project.pytester.makepyfile(test_churn=GATE)
    project.update().assert_outcomes(passed=4)
    return project


def test_a_models_own_error_is_shown_once_after_what_changed(churn, monkeypatch):
    monkeypatch.setenv("CHANGE", "model.set_params(prepare__numeric__fill='passthrough')")
    ran = churn.run("-n", "2", "--tb=short")
    ran.assert_outcomes(failed=4)
    assert (
        sum(line.startswith("E   ValueError: Input X contains NaN") for line in ran.outlines) == 1
    )
    assert sum(line.startswith("The same error as in test_churn") for line in ran.outlines) == 3
    ran.stdout.fnmatch_lines(
        ["*churn.jsonl: 'm' raised in 4 cases", "  Step `prepare__numeric__fill` is gone."],
        consecutive=True,
    )


def test_a_leak_fails_everywhere_that_ci_looks_and_is_recorded_with_a_warning(churn, monkeypatch):
    job = churn.pytester.makefile(".md", job="An earlier step's summary")
    column = "exit|<b>```"
    change = f"table[{column!r}] = (table.churn == 'yes') * 1; model = pipeline([{column!r}])"
    for name, value in {
        "CHANGE": change,
        "GITHUB_STEP_SUMMARY": job,
        "GITHUB_ACTIONS": "true",
    }.items():
        monkeypatch.setenv(name, str(value))
    ran = churn.run("-n", "2", "--junitxml=junit.xml", "--labnoise-summary", "out/gate.md")
    ran.assert_outcomes(failed=4)
    ran.stdout.fnmatch_lines(
        ["::error title=*%0A  `exit|<b>???` is new, and gives the label away*"]
    )

    page = (churn.pytester.path / "out/gate.md").read_text()
    assert job.read_text() == f"An earlier step's summary\n{page}"
    assert page.startswith("## labnoise: failed\n\n````text\n")
    assert "<b>" not in page.rpartition("````")[2]
    assert page.count("| **failed**: out of tolerance |") == 4

    cases = list(ElementTree.parse(churn.pytester.path / "junit.xml").iter("testcase"))
    assert len(cases) == 4
    for case in cases:
        values = {each.get("name"): each.get("value") for each in case.iter("property")}
        stored = churn.stored()[case.get("name").removeprefix("test_case[").removesuffix("]")]
        assert float(values["accuracy.baseline"]) == stored.values["accuracy"]
        assert (float(values["accuracy"]), values["comparison"]) == (1, "tight")

    ran = churn.update()
    ran.stdout.fnmatch_lines(["*Warning: accuracy rose by up to * points. That may be a leak*"])
    churn.run().assert_outcomes(passed=4)


def test_an_update_records_other_rows_so_that_the_next_run_is_tight(churn, monkeypatch):
    monkeypatch.setenv("CHANGE", "table = customers(700, seed=1)")
    before = churn.file.read_bytes()
    ran = churn.run("--labnoise-summary=gate.md")
    ran.assert_outcomes(passed=4)
    ran.stdout.fnmatch_lines(["*passed. Compared allowing for resampling*accuracy ±0.*"])
    assert (churn.pytester.path / "gate.md").read_text().startswith("## labnoise: passed")
    assert churn.file.read_bytes() == before
    churn.update("-n", "2").assert_outcomes(passed=4)
    assert "labnoise baselines" not in churn.run().stdout.str()


def test_baselines_of_the_first_release_pass_unchanged_and_can_be_upgraded(project):
    folder = project.file.parent
    shutil.copytree(HERE / "released", folder)
    for name in ("example", "table"):
        (folder / f"{name}.py").rename(project.pytester.path / f"test_{name}.py")
    before = {path: path.read_bytes() for path in folder.glob("*.jsonl")}
    assert all(text.startswith(b'{"format":1}') for text in before.values())
    ran = project.run()
    ran.assert_outcomes(passed=27)
    ran.stdout.fnmatch_lines(["*tumours.jsonl: compared on the measures that it holds*"])
    assert {path: path.read_bytes() for path in before} == before

    source = (project.pytester.path / "test_example.py").read_text()
    project.pytester.makepyfile(test_weak=source.replace("Regression()", "Regression(C=0.001)"))
    project.run("test_weak.py").assert_outcomes(passed=1, failed=20)

    project.update("test_example.py").assert_outcomes(passed=21)
    released = read_entries(HERE / "released/tumours.jsonl")
    for name, entry in project.stored("tumours").items():
        assert entry.values.items() >= released[name].values.items()
        assert ("roc_auc" in entry.values) == bool(entry.profile) == bool(entry.case)


def test_a_test_is_recorded_only_if_it_and_all_its_subtests_pass(project):
    pytest.importorskip("pytest", minversion="9")
    project.pytester.makepyfile(
        """
        import pytest
        from results import cases, result

        @pytest.mark.parametrize("case", cases()[:1])
        def test_sound(case, baseline, subtests):
            with subtests.test("first"):
                pass
            baseline.check(result(case))

        def test_fails_later(baseline, subtests):
            with subtests.test("record"):
                baseline.check_value("churn/later", 1)
            assert False

        def test_a_subtest_fails(baseline, subtests):
            baseline.check_value("churn/within", 1)
            with subtests.test("broken"):
                assert False
        """
    )
    project.update()
    assert list(project.stored()) == ["knn-random-00pct-seed00"]


def test_the_plugin_uses_no_hook_option_that_old_pluggy_lacks():
    """pluggy 1.0 has no `wrapper=True`, and fails every run as it imports a plugin that uses it."""
    from labnoise.gate.hooks import Gate

    options = [vars(hook).get("pytest_impl", {}) for hook in vars(Gate).values() if callable(hook)]
    assert any(each.get("hookwrapper") for each in options)
    assert not any(each.get("wrapper") for each in options)
