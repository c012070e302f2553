"""Tables as other programs write them lose no row, or are refused with the place and the cure."""

import csv
import io
import json
import logging
import random
import re
from datetime import datetime
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_reading import CLEAN, NAMES, RECORDS, ROWS, delimited, workbook, written

from jstdci import InputError
from jstdci.corpora import read_mds
from jstdci.jobs.sources import Columns, read_sources
from jstdci.tables import decoding, workbooks
from jstdci.tables.options import Reading
from jstdci.tables.reading import as_text, read_table
from jstdci.tables.writing import write_table


@pytest.fixture(autouse=True)
def remarks(caplog):
    caplog.set_level(logging.INFO)


def cells(path, **options):
    return read_table(path, **options).map(as_text).to_numpy().tolist()


def unquoted(rows, separator="\t"):
    return "".join(separator.join(row) + "\n" for row in rows)


def reviews(n):
    return [[f"r{i}", f"Pan number {i} is fine", ("good", "bad")[i % 2]] for i in range(n)]


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize(("opens", "closes"), [(0, 1), (3, 53), (990, 1010), (1100, 1199)])
def test_a_pair_of_stray_quotes_merges_no_rows(tmp_path, caplog, separator, opens, closes):
    rows = reviews(1200)
    rows[opens][1], rows[closes][1] = '"Best ever', 'A shelf of 12"'
    assert cells(written(tmp_path, "a.csv", unquoted([NAMES, *rows], separator))) == rows
    assert f"Line {opens + 2} " in caplog.text and "--quotes" in caplog.text


def test_strays_in_a_file_that_also_quotes_are_the_users_to_settle(tmp_path):
    rows = reviews(9)
    rows[0][1], rows[3][1], rows[5][1] = '"Big, heavy"', '"Best ever', 'A shelf of 12"'
    path = written(tmp_path, "a.csv", unquoted([NAMES, *rows], ","))
    with pytest.raises(InputError, match=r"Lines 5 to 7 .* --quotes double or --quotes none"):
        read_table(path)
    assert len(cells(path, quotes="double")) == 7
    texts = [row[1] for row in cells(path, quotes="none", hints={"quotes"})]
    assert len(texts) == 9 and texts[0] == "Big, heavy" and texts[3] == '"Best ever'


@pytest.mark.parametrize(
    "content",
    ['id,text,label\n1,"He said "no" and\nleft",a\n', 'id,text\n1,"Say "no" and\n\nleave"\n2,Ok\n'],
)
def test_a_bare_quote_in_a_long_cell_splits_no_row(tmp_path, content):
    with pytest.raises(InputError, match=r"Line 2 .* --quotes"):
        read_table(written(tmp_path, "a.csv", content))


SCRAPS = [
    '"',
    '""',
    '\\"',
    ",",
    ", ",
    ";",
    "\t",
    "|",
    "\n",
    "\r\n",
    " ",
    "'",
    "\\",
    "é😀",
    "_x000D_",
]
awkward = st.lists(st.sampled_from([*SCRAPS, "good", "NA", "12", "=1", "so so"]), max_size=5)
tables = st.lists(st.tuples(awkward.map("".join), awkward.map("".join)), min_size=1, max_size=8)


def in_dialect(rows, separator, quoting, ending):
    """The rows as a dialect can hold them, their file, and its value of --quotes."""
    if quoting == "none":
        rows = [[re.sub(f"[{separator}\r\n]", "", cell) for cell in row] for row in rows]
        return rows, unquoted([NAMES, *rows], separator).replace("\n", ending), "none"
    if quoting == "backslash":
        escaped = [['"' + re.sub(r'(["\\])', r"\\\1", c) + '"' for c in row] for row in rows]
        return rows, ending.join(map(separator.join, [NAMES, *escaped])), "backslash"
    return (
        rows,
        delimited(rows, delimiter=separator, quoting=quoting, lineterminator=ending),
        "double",
    )


@settings(max_examples=400)
@given(
    tables,
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, "backslash", "none"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_dialect_gives_its_rows_or_names_a_line(
    tmp_path_factory, pairs, separator, quoting, ending, encoding
):
    rows = [[f"{n:03}", *pair] for n, pair in enumerate(pairs)]
    rows, text, quotes = in_dialect(rows, separator, quoting, ending)
    path = written(tmp_path_factory.getbasetemp(), "any.csv", text.encode(encoding))
    assert cells(path, quotes=quotes) == rows
    try:
        found = cells(path)
    except InputError as error:
        assert re.search(r"Lines? \d+ .*--quotes", str(error))
        return
    if quotes == "double":
        assert found == rows
    else:  # untold, `"so so"` may be a quoted cell, and `\\` two letters; but each row is a row
        assert [row[0].strip('"') for row in found] == [row[0] for row in rows]


@pytest.mark.parametrize(
    "form",
    [
        *("records", "columns", "index", "split", "table", "values"),
        *(".csv", ".tsv.gz", ".jsonl", ".parquet", ".xlsx"),
    ],
)
@settings(max_examples=15)
@given(pairs=tables)
def test_any_format_gives_its_rows(tmp_path_factory, form, pairs):
    rows = [[f"{n:03}", *pair] for n, pair in enumerate(pairs)]
    table, folder = pd.DataFrame(rows, columns=NAMES, dtype=object), tmp_path_factory.getbasetemp()
    if form.startswith("."):
        write_table([table], path := folder / f"any{form}", verbatim=True)
    else:
        table.to_json(path := folder / "any.json", orient=form)
    assert [row[-3:] for row in cells(path, header=form != "values")] == rows


def test_real_tweets_written_without_quoting(data, tmp_path):
    texts = (data / "tweeteval" / "test_text.txt").read_text("utf-8").splitlines()
    random.Random(0).shuffle(texts)
    rows = [[text.strip(), str(n % 3)] for n, text in enumerate(texts)]
    for start in range(0, len(rows), 249):
        part = rows[start : start + 249]
        found = cells(written(tmp_path, "a.tsv", unquoted([["text", "label"], *part])))
        assert [[t.strip('"'), y] for t, y in found] == [[t.strip('"'), y] for t, y in part]


def test_options_overrule_what_a_file_looks_like(tmp_path):
    path = written(tmp_path, "a.csv", "Great pan\nComments\nIt leaks;a lot\n")
    assert len(cells(path, header=False, separator="none")) == 3
    path = written(tmp_path, "a.csv", "Great pan\nIt leaks\n")
    with pytest.raises(InputError, match="--no-header"):
        read_table(path)
    assert cells(path, header=True) == cells(path, names=["great_pan"]) == [["It leaks"]]
    assert cells(written(tmp_path, "a.csv", delimited(delimiter="~")), separator="~") == ROWS
    assert cells(written(tmp_path, "a.csv", CLEAN), separator=";", hints={"separator"}) == ROWS
    path = written(tmp_path, "a.xlsx", workbook([NAMES, *ROWS], [NAMES, ROWS[1]]))
    assert cells(path, sheet="sheet1") == cells(path, sheet="2") == [ROWS[1]]


TEXTS = ["It boils fast and looks great.", "The lid broke after a week.", "It came on Tuesday."]
PAIRS = list(zip(TEXTS, ["good", "bad", None], strict=True))


def task(text, label):
    def choosing(name):
        return [{"result": [{"type": "choices", "value": {"choices": [name]}}]}]

    annotations = choosing(label) * 2 if label else []
    return {
        "id": 1,
        "data": {"text": text},
        "annotations": annotations,
        "predictions": choosing("x"),
    }


def lines(records):
    return "\n".join(map(json.dumps, records))


SURVEY = [["ResponseId", "Q1", "Q2"], ["Response ID", "How was it?", "Why?"]]
ANSWERS = [[f"R_{n}", label, text] for n, (text, label) in enumerate(PAIRS)]
EXPORTS = {
    "qualtrics.csv": delimited([SURVEY[1], ['{"ImportId":"QID1"}'] * 3, *ANSWERS], SURVEY[0]),
    "qualtrics.xlsx": workbook([*SURVEY, *ANSWERS]),
    "doccano.jsonl": lines({"text": t, "label": [y] if y else []} for t, y in PAIRS),
    "lists.csv": delimited([[t, str([y] if y else [])] for t, y in PAIRS], ["text", "labels"]),
    "label-studio.json": "\n " + json.dumps([task(*pair) for pair in PAIRS], indent=1),
    "nested.parquet": pd.DataFrame([task(*pair) for pair in PAIRS]).to_parquet(),
    "fasttext.train": "\n".join(f"__label__{y} {t}" if y else t for t, y in PAIRS),
    "search.json": json.dumps(
        {"took": 3, "hits": {"hits": [{"_source": {"body": t, "class": y}} for t, y in PAIRS]}}
    ),
    "pages.json": lines([{"text": t, "label": y}] for t, y in PAIRS),
    "joined.csv": delimited([PAIRS[0], ["text", "label"], *PAIRS[1:]], ["text", "label"]),
}


def source_in(path, **columns):
    source, _ = read_sources([path], Columns(**columns), Reading())
    return [
        *zip(source["X"], source["y"], strict=True),
        *((t, None) for t in source["unlabelled"] or ()),
    ]


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_is_a_source_with_no_options(tmp_path, name):
    assert source_in(written(tmp_path, name, EXPORTS[name])) == PAIRS


def test_a_name_reaches_into_nested_values(tmp_path):
    records = [
        {"a": {"b.c": t, "d": "Other words that are prose"}, "e": [{"f": y}]} for t, y in PAIRS
    ]
    path = written(tmp_path, "a.jsonl", lines(records))
    assert source_in(path, text=["a.b.c"], label=["e.0.f"]) == PAIRS
    with pytest.raises(InputError, match=r"no column 'a\.z'\. Its columns are 'a\.b\.c', 'a\.d'"):
        source_in(path, text=["a.z"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", lines([{"text": "Fine", "label": ["a"]}, {"text": "Hm", "label": ["a", "b"]}])),
        ("a.txt", "__label__a Fine\n__label__a __label__b Hm\n"),
    ],
)
def test_several_labels_on_a_row_are_refused_by_its_line(tmp_path, name, content):
    with pytest.raises(InputError, match=r"line 2 of .* one label, but this has a, b"):
        source_in(written(tmp_path, name, content))


def test_a_slip_in_a_label_is_folded_in_or_named(tmp_path, caplog):
    labels = ["negative"] * 5 + ["positive"] * 5 + ["negative.", '"Positive"', "negatve"]
    path = written(tmp_path, "a.csv", delimited([[10, y] for y in labels], ["text", "label"]))
    assert source_in(path)[-3:] == [("10", "negative"), ("10", "positive"), ("10", "negatve")]
    assert "'negatve' (line 14 of" in caplog.text and caplog.text.count("slip?") == 1


def test_hive_partitions_as_arrow_writes_them(tmp_path):
    shops = ["Smith & Sons/Köln 100%", None, "a=b+c"]
    pq.write_to_dataset(pa.table({"text": TEXTS, "shop": shops}), tmp_path, ["shop"])
    written(tmp_path, "_temporary/0/part-0.parquet", "")
    table = read_table(tmp_path)
    assert dict(zip(table["text"], table["shop"], strict=True)) == dict(
        zip(TEXTS, shops, strict=True)
    )


def test_int96_dates_do_not_wrap(tmp_path):
    table = pa.table({"text": ["a", "b"], "until": [datetime(9999, 12, 31), datetime(1, 1, 1)]})
    pq.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    expected = [["a", "9999-12-31T00:00:00"], ["b", "0001-01-01T00:00:00"]]
    assert cells(tmp_path / "a.parquet") == expected


def test_a_workbook_is_refused_by_the_size_it_declares(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_WORKBOOK_BYTES", 10**7)
    content = io.BytesIO(workbook([NAMES, *ROWS]))
    assert cells(written(tmp_path, "a.xlsx", content.getvalue())) == ROWS
    with ZipFile(content, "a", ZIP_DEFLATED) as archive:
        archive.writestr("xl/large.xml", "a" * 5_000_000)
    with pytest.raises(InputError, match=r"unpacks to 5,0.* Save its table as CSV"):
        read_table(written(tmp_path, "a.xlsx", content.getvalue()))


@pytest.mark.parametrize("suffix", ["csv", "txt", "jsonl"])
def test_an_endless_line_is_refused(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(decoding, "MAX_LINE", 1000)
    with pytest.raises(InputError, match=r"Line 3 .* past the limit of 1,000"):
        read_table(written(tmp_path, f"a.{suffix}", lines(["text", "b", "c" * 2000])))


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_json_nested_to_the_limit_can_be_written(tmp_path, suffix):
    def nested(depth):
        deep = '{"text": "Fine", "a": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"
        return read_table(written(tmp_path, "a.jsonl", lines(RECORDS) + "\n" + deep))

    write_table([nested(100)], tmp_path / f"out.{suffix}")
    assert cells(tmp_path / f"out.{suffix}")[-1][-1] == "[" * 99 + "]" * 99
    for depth in (101, 100_000):
        with pytest.raises(InputError, match=r"line 8 .* nests more than 100"):
            nested(depth)


def test_a_long_cell_across_the_end_of_the_sample_is_no_evidence(tmp_path):
    rows = [[f"Pan number {i}\nis fine", ("good", "bad")[i % 2]] for i in range(498)]
    rows.append(["Title\nWell, it boils\nThen, it leaks\nSo, I sent it\nback, sadly", "bad"])
    pd.DataFrame(rows, columns=["text", "label"]).to_csv(path := tmp_path / "a.csv", index=False)
    assert cells(path) == rows


@pytest.mark.parametrize("columns", [["text", "label"], ["label", "text"]])
@pytest.mark.parametrize("separator", ",;\t")
def test_real_reviews_as_pandas_writes_them(data, tmp_path, columns, separator):
    table = pd.concat(read_mds(data, name) for name in ("books", "kitchen"))[columns]
    table.to_csv(path := tmp_path / "a.csv", index=False, sep=separator)
    assert cells(path) == table.to_numpy().tolist()


def test_a_table_in_a_markdown_fence(tmp_path):
    text = "```csv\n" + unquoted([NAMES, *reviews(4)], ",") + "```\n"
    assert cells(written(tmp_path, "a.csv", text)) == reviews(4)
