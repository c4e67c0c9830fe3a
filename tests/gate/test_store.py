import pytest

from labnoise import InputError
from labnoise.gate.checks import case_check, decode, encode, value_check
from labnoise.gate.store import read_baselines, read_entries, suite_path, write_entries
from tests.gate.results import cases, result

CHECKS = [*(case_check(result(case), None) for case in cases()), value_check("é", 0.5, 0)]
ENTRIES = {check.name: check.entry for check in CHECKS}


@pytest.fixture
def path(tmp_path):
    write_entries(tmp_path / "churn.jsonl", ENTRIES)
    return tmp_path / "churn.jsonl"


def test_entries_survive_the_trip_from_a_worker_and_through_the_file(path):
    assert {check.name: check.entry for check in decode(encode(CHECKS))} == ENTRIES
    assert read_entries(path) == ENTRIES


def test_the_file_is_sorted_with_a_line_a_case_whatever_the_order(path):
    written = path.read_bytes()
    lines = written.splitlines()
    assert lines == sorted(lines)
    assert lines[0] == b'{"format":2}'
    assert len(lines) == 1 + len(ENTRIES) + 1  # the cases share one set-up
    write_entries(path, dict(reversed(ENTRIES.items())))
    assert path.read_bytes() == written


def test_a_file_saved_on_windows_reads_the_same(path):
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert read_entries(path) == ENTRIES


def test_cases_are_read_as_a_frame(path):
    frame = read_baselines(path)
    assert len(frame) == 20
    assert frame.iloc[-1].to_dict() == {
        "experiment": "damage",
        "method": "",
        "model": "knn",
        "kind": "random",
        "rate": 0.2,
        "seed": 9,
        "accuracy": pytest.approx(509 / 600),
    }
    with pytest.raises(InputError, match="--labnoise-update"):
        read_baselines(path.with_stem("absent"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("<<<<<<< HEAD", "Line 24 .* merge conflict"),
        ('{"id":"cut sho', "Line 24 .* not a JSON object"),
        ("[1]", "Line 24 .* not a JSON object"),
        ('{"id":"x"}', "Line 24 .* not a baseline"),
        ('{"id":"x","values":{"value":NaN}}', "Line 24 .* not a baseline"),
        ('{"id":"x","values":{"value":"1"}}', "Line 24 .* not a baseline"),
        ('{"id":"\\u00e9","values":{"value":0.6}}', "Line 24 .* second, different value"),
    ],
)
def test_a_damaged_line_is_refused_by_number(path, line, message):
    path.write_text(path.read_text() + line)
    with pytest.raises(InputError, match=message):
        read_entries(path)


def test_a_newer_format_is_refused_whatever_its_lines_hold(path):
    path.write_text('{"format":3}\nnot JSON any more')
    with pytest.raises(InputError, match="format 3"):
        read_entries(path)


def test_someone_elses_file_is_refused(path):
    path.write_text('{"id":"x","values":{}}')
    with pytest.raises(InputError, match="not a baseline file"):
        read_entries(path)


@pytest.mark.parametrize("suite", ["", "..", "a/b", "a\\b", "c:d", "a\n", "x" * 101])
def test_a_suite_name_stays_in_the_folder(tmp_path, suite):
    with pytest.raises(InputError, match="cannot name a baseline file"):
        suite_path(tmp_path, suite)


def test_credentials_and_long_settings_are_not_stored():
    settings = {"llm__api_key": "'made-up'", "token_pattern": "'w+'", "vocabulary": "word " * 999}
    stored = case_check(result(cases()[0], settings=settings), None).entry.settings
    assert "made-up" not in stored["llm__api_key"]
    assert stored["token_pattern"] == "'w+'"
    assert len(stored["vocabulary"]) < 80


@pytest.mark.parametrize(
    "text", ["{'api_key': 'made-up'}", "'db://user:made-up@host/x'", "Client(token='made-up')"]
)
def test_a_credential_inside_a_setting_is_not_stored(text):
    stored = case_check(result(cases()[0], settings={"kw_args": text}), None).entry.settings
    assert "made-up" not in stored["kw_args"]
