"""Cells come out as they went in, and a failed write harms nothing."""

import json
import logging
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from jstdci import InputError
from jstdci.core.atomic import replacing
from jstdci.tables import writing
from jstdci.tables.reading import as_text, read_chunks, read_table
from jstdci.tables.writing import write_table

FORMATS = ["csv", "tsv.gz", "jsonl", "parquet", "xlsx"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def table_of(*texts):
    return pd.DataFrame({"id": "007", "text": texts}, dtype=object)


@pytest.fixture(autouse=True)
def remarks(caplog):
    caplog.set_level(logging.INFO)


@pytest.mark.parametrize("suffix", FORMATS)
@given(
    texts=st.lists(st.text() | st.sampled_from(["_x0041_", "_x0041\r", " ", "#N/A"]), min_size=1)
)
def test_any_text_survives(tmp_path_factory, suffix, texts):
    path = tmp_path_factory.getbasetemp() / f"any.{suffix}"
    table = table_of(*(text.lstrip("=+-@") for text in texts))
    write_table([table[:1], table[1:]], path)
    assert read_table(path, "utf-8").map(as_text).to_dict() == table.to_dict()


FORMULAS = ["=1+1", "+ good", "- too small", "@SUM(A1)", "-2+3"]


def test_csv_guards_formulas_but_not_numbers(tmp_path, caplog):
    numbers = ["-3", "+1.5", "-1,5", "-2e-3", "-5%"]
    write_table([table_of(*FORMULAS, *numbers).assign(**{"=A1": -1})], tmp_path / "a.csv")
    table = pd.read_csv(tmp_path / "a.csv", dtype=str)
    assert table["text"].tolist() == ["'" + text for text in FORMULAS] + numbers
    assert set(table["'=A1"]) == {"-1"}
    assert "runs them as formulas: 6" in caplog.text


def test_workbook_text_is_text(tmp_path, caplog):
    write_table([table_of(*FORMULAS, "#N/A", "end\x1a")], tmp_path / "a.xlsx")
    cells = load_workbook(tmp_path / "a.xlsx").active["B"][1:]
    assert [cell.value for cell in cells] == [*FORMULAS, "#N/A", "end_x001A_"]
    assert {cell.data_type for cell in cells} == {"s"}
    assert "escaped as _xHHHH_: 1" in caplog.text


def test_workbook_values_come_back_as_they_were(tmp_path):
    texts = ["_x0041_x0042_", "_x005F_x000D_\r", "<r><t>a</t></r>", "{=1}", "https://a.b", " 1 "]
    times = [date(2024, 3, 1), datetime(2024, 3, 1), time(9, 30), timedelta(hours=30)]
    values = [*texts, *times, True, -3, 0.1]
    write_table([table_of(*values, datetime(1900, 1, 1, 9))], tmp_path / "a.xlsx")
    *back, early = read_table(tmp_path / "a.xlsx")["text"]
    assert back == values and list(map(type, back)) == list(map(type, values))
    assert early == as_text(datetime(1900, 1, 1, 9))


def test_workbook_limits(tmp_path, monkeypatch):
    write_table([table_of("a" * 32_767)], tmp_path / "a.xlsx")
    monkeypatch.setattr(writing, "SHEET_ROWS", 2)
    for texts in [["a" * 32_768], ["\a" * 5000], ["😀" * 20_000], ["a", "b", "c"]]:
        with pytest.raises(InputError, match=r"Write \.csv"):
            write_table([table_of(*texts)], tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx")["text"][0] == "a" * 32_767


TYPED = pa.table(
    {
        "id": pa.array([2**62 + 1, None]),
        "price": pa.array([Decimal("1.10"), None]),
        "when": pa.array([datetime(2024, 3, 1, 9, tzinfo=UTC), None], pa.timestamp("ns", "UTC")),
        "day": pa.array([date(1850, 1, 2), None]),
        "tags": pa.array([["a", "b"], None]),
        "user": pa.array([{"age": 30}, None]),
        "shop": pa.array(["x", None]).dictionary_encode(),
        "raw": pa.array([b"\xff", None]),
        "text": pa.array(["Good", "Bad"], pa.large_string()),
    }
)


@pytest.mark.parametrize("suffix", FORMATS)
def test_parquet_types(tmp_path, suffix):
    pq.write_table(TYPED, tmp_path / "in.parquet")
    write_table(read_chunks([tmp_path / "in.parquet"]), out := tmp_path / f"out.{suffix}")
    if suffix == "parquet":
        assert pq.read_table(out).equals(TYPED)
        return
    first, second = read_table(out).map(as_text).to_numpy().tolist()
    assert Decimal(first.pop(1)) == Decimal("1.1")
    assert first == [
        *(str(2**62 + 1), "2024-03-01T09:00:00+00:00", "1850-01-02"),
        *('["a", "b"]', '{"age": 30}', "x", "\\xff", "Good"),
    ]
    assert second == [""] * 8 + ["Bad"]


def test_a_column_that_changes_type_late(tmp_path, caplog):
    chunks = [
        pd.DataFrame([row], columns=[*"abcc"], dtype=object)
        for row in [[1, 1, None, 1], ["n/a", 2.5, True, 2]]
    ]
    write_table(chunks, tmp_path / "a.parquet")
    expected = {"a": ["1", "n/a"], "b": [1.0, 2.5], "c": [None, True], "c_2": [1, 2]}
    assert pq.read_table(tmp_path / "a.parquet").to_pydict() == expected
    assert "fits their whole column: 1" in caplog.text and "given a number: 1" in caplog.text


@pytest.mark.parametrize("suffix", FORMATS)
def test_nested_json_and_half_an_emoji(tmp_path, suffix):
    record = {"text": "cut \ud83d", "user": {"tags": [1, None]}, "n": 10**20}
    (tmp_path / "in.jsonl").write_text(json.dumps(record))
    write_table(read_chunks([tmp_path / "in.jsonl"]), out := tmp_path / f"out.{suffix}")
    text, *others = map(as_text, read_table(out).iloc[0])
    assert text in ("cut \ud83d", "cut \\ud83d") and others == ['{"tags": [1, null]}', str(10**20)]


KILLED = """
import os, signal, sys, pandas, pathlib
from jstdci.tables.writing import write_table
def chunks():
    yield pandas.DataFrame({"text": ["a review"] * 50_000})
    os.kill(os.getpid(), signal.SIGKILL)
write_table(chunks(), pathlib.Path(sys.argv[1]))
"""


@posix
def test_a_kill_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "a.csv").write_text("earlier")
    assert subprocess.run([sys.executable, "-c", KILLED, path]).returncode == -signal.SIGKILL
    assert path.read_text() == "earlier"
    assert next(tmp_path.glob(".*.partial")).stat().st_size > 100_000  # it died while writing


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suffix", FORMATS)
def test_a_full_disk_leaves_the_earlier_file(tmp_path, full_disk, suffix):
    (path := tmp_path / f"a.{suffix}").write_text("earlier")
    table = table_of(*(str(7**n) for n in range(1000)))
    with pytest.raises(InputError, match="earlier file is unchanged"), full_disk():
        write_table([table], path)
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]


@posix
def test_a_replaced_file_keeps_its_permissions(tmp_path):
    (path := tmp_path / "a.csv").touch(mode=0o600)
    write_table([table_of("a")], path)
    assert path.stat().st_mode & 0o777 == 0o600


@posix
def test_the_partial_file_is_private_if_it_replaces_one(tmp_path):
    def modes_while_writing(path):
        with replacing(path) as temporary:
            temporary.write_text("secret")
            during = temporary.stat().st_mode
        return during & 0o777, path.stat().st_mode & 0o777

    (tmp_path / "a.csv").touch()
    usual = (tmp_path / "a.csv").stat().st_mode & 0o777
    (tmp_path / "a.csv").chmod(0o640)
    assert modes_while_writing(tmp_path / "a.csv") == (0o600, 0o640)
    assert modes_while_writing(tmp_path / "new.csv") == (usual, usual)


def test_other_readers_see_a_carriage_return(tmp_path, caplog):
    texts = ["Sharp\r\nand light", "a > b\r" * 2500] * 80
    write_table([table_of(*texts)], tmp_path / "a.xlsx")
    assert pd.read_excel(tmp_path / "a.xlsx")["text"].tolist() == texts
    assert not caplog.text


def test_a_sheet_too_wide_is_refused(tmp_path):
    wide = pd.DataFrame([range(16_385)], dtype=object).rename(columns=str)
    with pytest.raises(InputError, match="only 16,384 columns"):
        write_table([wide], tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="only 16,384 columns"):
        next(writing.fitting_a_sheet([wide.iloc[:, 2:]], n_added=2))


@pytest.mark.parametrize("suffix", FORMATS)
def test_narrow_floats_and_periods_are_written_as_they_were_meant(suffix, tmp_path):
    columns = {
        "stars": pa.array([4.7, None], pa.float32()),
        "parts": pa.array([[{"a": 0.1}], []], pa.list_(pa.struct({"a": pa.float32()}))),
        "month": pa.array(pd.PeriodIndex(["2024-03", None], freq="M")),
    }
    pq.write_table(pa.table(columns), source := tmp_path / "in.parquet")
    write_table(read_chunks([source]), out := tmp_path / f"out.{suffix}")
    cells = [as_text(column[0]) for column in writing.columns_of(read_table(out))]
    assert cells == ["4.7", '[{"a": 0.1}]', "2024-03"]


@pytest.mark.parametrize("space", ["\t", "\r", "\n", " ", "\r\n\t"])
def test_a_formula_after_white_space_is_guarded(space, tmp_path):
    texts = [f"{space}=1+1", f"{space}@SUM(A1)", f"{space}-3", f"{space}Fine"]
    write_table([table_of(*texts)], out := tmp_path / "out.csv")
    assert pd.read_csv(out)["text"].tolist() == [f"'{texts[0]}", f"'{texts[1]}", *texts[2:]]


def test_writers_of_one_file_all_succeed(tmp_path):
    def write(number):
        write_table([table_of(*[f"writer {number}"] * 500)], tmp_path / "out.csv")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(40)))
    assert read_table(tmp_path / "out.csv")["text"].value_counts().tolist() == [500]
    assert [path.name for path in tmp_path.iterdir()] == ["out.csv"]
