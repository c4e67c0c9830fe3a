"""A pytest plugin: end a run of the whole study with its report, from that run's own results."""

from pathlib import Path

import pytest

PROPERTY = "study_outcome"


def pytest_addoption(parser):
    parser.addoption(
        "--study-report",
        metavar="PAGE",
        type=Path,
        help="print the digits study's report, and write it to this HTML file",
    )


@pytest.fixture
def record_outcome(request):
    """Send an outcome to the controller, as text, since xdist carries only builtin types."""

    def record(outcome):
        if request.config.getoption("study_report"):
            request.node.user_properties.append((PROPERTY, outcome.to_json()))

    return record


def pytest_terminal_summary(terminalreporter, config):
    page = config.getoption("study_report")
    if page is None or hasattr(config, "workerinput"):
        return
    from labnoise.lab.results import gather
    from labnoise.lab.running.outcomes import Outcome
    from labnoise.lab.study import study

    outcomes = [
        Outcome.from_json(text)
        for status in ("passed", "failed")
        for report in terminalreporter.stats.get(status, [])
        for name, text in report.user_properties
        if name == PROPERTY
    ]
    lab = study()
    terminalreporter.section("the digits study")
    if missing := set(lab.cases()) - {outcome.case for outcome in outcomes}:
        terminalreporter.line(f"No report: {len(missing):,} of the study's cases gave no result.")
        return
    results = gather(lab, outcomes)
    page.write_text(results.to_html(), encoding="utf-8")
    terminalreporter.line(f"{results}\n\nWrote {page}")
