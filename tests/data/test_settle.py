import pandas as pd
import pytest

from labnoise import Dataset, read_table


def features_after_a_merge(tmp_path, text, **flags):
    (tmp_path / "t.csv").write_text(text)
    labels = pd.DataFrame({"id": ["a", "b"], "y": [0, 1]})
    merged = read_table(tmp_path / "t.csv", **flags).merge(labels, on="id")
    return Dataset.from_table(merged, "y").features["x"].tolist()


@pytest.mark.parametrize(
    ("cells", "decimal", "expected"),
    [
        (("1.100", "2.200"), "comma", [1100, 2200]),
        (("1,100", "-2,250 €"), "comma", [1.1, -2.25]),
        (("1,100", "2.250"), "point", [1100, 2.25]),
    ],
)
def test_a_number_stays_what_it_was_read_as(tmp_path, cells, decimal, expected):
    text = f"id;x\na;{cells[0]}\nb;{cells[1]}\n"
    assert features_after_a_merge(tmp_path, text, decimal=decimal) == expected


def test_another_columns_decimal_commas_still_settle_it(tmp_path):
    assert features_after_a_merge(tmp_path, "id;x;z\na;1.100;0,5\nb;2.200;1,5\n") == [1100, 2200]


def test_a_date_stays_what_it_was_read_as(tmp_path):
    text = "id,x\na,01/02/2024 09:30\nb,03/04/24 10:00\n"
    expected = pd.to_datetime(["2024-02-01 09:30", "2024-04-03 10:00"]).tolist()
    assert features_after_a_merge(tmp_path, text, dates="day-first") == expected


def test_a_corrected_copy_and_its_ids_stay_as_they_were_written(cli, tmp_path):
    lines = [f'1.{100 + row},"{1 + row % 2},{200 + row}",{"ab"[row % 2]}' for row in range(30)]
    data, sheet, copy = (tmp_path / name for name in ("data.csv", "sheet.csv", "copy.csv"))
    data.write_text("\n".join(["id,x,y", *lines]) + "\n")
    sheet.write_text("id,verdict\n1.100,b\n")
    flags = ["--label", "y", "--decimal", "comma", "--verdicts", sheet, "--out", copy]
    assert cli("apply", data, *flags).code == 0
    assert copy.read_text() == data.read_text().replace('200",a', '200",b')
