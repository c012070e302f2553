"""Every form in which a table may arrive gives what the clean file gives."""

import csv
import gzip
import io
import json
import logging
import unicodedata
from datetime import date, datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from jstdci import InputError, Tokenizer
from jstdci.tables import reading
from jstdci.tables.columns import clean_labels, documents_in, label_column, text_columns
from jstdci.tables.reading import read_chunks, read_table
from jstdci.text.inputs import as_documents

ROWS = [
    ["007", "Sharp, light; and it's easy\nto clean", "positive"],
    ["008", 'The café "pot" leaks', "negative"],
    ["009", "NA", "positive"],
    ["010", "null", "negative"],
    ["011", "", "positive"],
    ["012", "Works well for me", "positive"],
    ["013", "Rusts", "negative"],
]
NAMES = ["id", "text", "label"]


def delimited(rows=ROWS, names=NAMES, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows([names, *rows])
    return text.getvalue()


def workbook(*sheets):
    book, data = Workbook(), io.BytesIO()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def written(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def as_fitted(path):
    """The terms and the labels that a fit would get from a file."""
    table = read_table(path)
    text = text_columns(table, [], path)
    documents = Tokenizer().apply(as_documents(documents_in(table, text)))
    labels = clean_labels(table.iloc[:, label_column(table, None, text, False, path)].tolist())
    return [(documents.tokens(d), label) for d, label in enumerate(labels)]


CLEAN = delimited()
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
FORMS = {
    "tabs.tsv": delimited(delimiter="\t"),
    "tabs.csv": delimited(delimiter="\t"),
    "semicolons.csv": delimited(delimiter=";"),
    "pipes.csv": delimited(delimiter="|"),
    "sep-line.csv": "sep=;\r\n" + delimited(delimiter=";"),
    "all-quoted.csv": delimited(quoting=csv.QUOTE_ALL),
    "space-after-comma.csv": delimited(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf-16.csv": CLEAN.encode("utf-16"),
    "utf-16-be.csv": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-16-without-bom.csv": CLEAN.encode("utf-16-le"),
    "excel-unicode-text.txt": delimited(delimiter="\t").encode("utf-16"),
    "windows-1252.csv": CLEAN.replace("'", "’").encode("cp1252"),
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "no-last-newline.csv": CLEAN.rstrip(),
    "title.csv": "Reviews, March\n\n" + CLEAN,
    "padded-title.csv": "Reviews,,\nDate,1 May,\n,,\n" + CLEAN,
    "empty-rows.csv": CLEAN.replace("\n009", "\n\n,,\n  \n009") + "\n\n",
    "header-case.CSV": delimited(names=[" ID", "Text ", " LABEL "]),
    "repeated-and-empty-names.csv": delimited(
        [["", "", "", *r] for r in ROWS], ["", "a", "a", *NAMES]
    ),
    "trailing-separator.csv": delimited([[*row, ""] for row in ROWS]),
    "no-header.csv": delimited([row[1:] for row in ROWS[1:]], ROWS[0][1:]),
    "label-case.csv": CLEAN.replace(",positive", ", Positive ", 1).replace(
        "negative", "NEGATIVE", 1
    ),
    "decomposed.csv": unicodedata.normalize("NFD", CLEAN),
    "compressed.csv.gz": gzip.compress(CLEAN.encode("utf-16")),
    "records.jsonl": LINES,
    "records.jsonl.gz": gzip.compress(LINES.encode()),
    "array.json": json.dumps(RECORDS, indent=2),
    "table.parquet": pd.DataFrame(RECORDS).to_parquet(),
    "book.xlsx": workbook([NAMES, *ROWS]),
    "titled-second-sheet.xlsx": workbook([["Notes"]], [["Reviews"], [], NAMES, [], *ROWS]),
}


@pytest.mark.parametrize("name", FORMS)
def test_form_gives_the_clean_result(tmp_path, name):
    clean = as_fitted(written(tmp_path, "clean.csv", CLEAN))
    assert clean[2:5] == [(["na"], "positive"), (["null"], "negative"), ([], "positive")]
    assert as_fitted(written(tmp_path, name, FORMS[name])) == clean


def test_a_subfolder_for_each_class(tmp_path):
    for name, text, label in ROWS:
        written(tmp_path, f"reviews/{label}/{name}.txt", text.encode("cp1252"))
    written(tmp_path, "reviews/positive/.DS_Store", b"\0\1")
    clean = as_fitted(written(tmp_path, "clean.csv", CLEAN))
    assert as_fitted(tmp_path / "reviews") == sorted(clean, key=lambda row: row[1])


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("1:2 4:1 #label#:1\n2:1 #label#:-1\n", [1, -1]),
        ("# made by hand\n+1 qid:3 1:2 4:1.0 # a\r\n-1 2:1\r\n", [1, -1]),
        ("1.0 1:2 4:1\n0 2:1\n", [1, 0]),
        ("-1 1:2 4:1\n0 2:1\n", [-1, None]),
        ("1:1 4:1 1:1\n2:1\n", [None, None]),
    ],
)
def test_counts(tmp_path, content, labels):
    table = read_table(written(tmp_path, "data", content))
    assert documents_in(table, text_columns(table, [], tmp_path)) == [{"1": 2, "4": 1}, {"2": 1}]
    assert clean_labels(table["label"].tolist()) == labels


SENTENCES = ["Cheap, but it works well enough", '"Non-stick" it is not', "Big, heavy, dull", "Fine"]


@pytest.mark.parametrize(
    ("name", "above"),
    [
        ("a.txt", ""),
        ("a.csv", ""),
        ("a.csv", "text\n"),
        ("a.csv", "Meinung\n"),
        ("a.csv", "May\n\nComment\n"),
    ],
)
def test_one_column_with_commas_and_quotes(tmp_path, name, above):
    table = read_table(written(tmp_path, name, above + "\n".join(SENTENCES)))
    assert table.to_numpy().tolist() == [[sentence] for sentence in SENTENCES]


def test_first_row_without_a_label_is_not_a_title(tmp_path):
    table = read_table(written(tmp_path, "a.csv", "Unsure,\nGood,1\nBad,0\nFine,1\n"))
    assert table["column1"].tolist() == ["Unsure", "Good", "Bad", "Fine"]


def test_short_rows_are_padded_and_reported(tmp_path, caplog):
    table = read_table(written(tmp_path, "a.csv", "id,text,label\n1,Good,a\n2,Bad\n"))
    assert table.iloc[1].tolist() == ["2", "Bad", ""]
    assert "1 short rows, the first on line 3" in caplog.text


def test_one_accent_far_down_a_windows_file(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    path = written(
        tmp_path, "a.csv", ("text\n" + "plain words\n" * 30_000 + "£5\n").encode("cp1252")
    )
    assert read_table(path)["text"].iloc[-1] == "£5"
    assert "Windows-1252" in caplog.text
    caplog.clear()
    read_table(written(tmp_path, "ascii.csv", "text\nplain words\n"))
    assert not caplog.text


def test_workbook_cells_keep_their_types(tmp_path):
    row = [7, 2.5, True, date(2024, 3, 1), datetime(2024, 3, 1, 9, 30), None, "007"]
    table = read_table(written(tmp_path, "a.xlsx", workbook([[*"abcdef", "text"], row])))
    assert [(type(cell), cell) for cell in table.iloc[0]] == [(type(cell), cell) for cell in row]


def test_parts_are_one_table(tmp_path):
    written(tmp_path, "parts/year=2023/part-10.csv", "text,id\nb,2\n")
    written(tmp_path, "parts/year=2023/part-9.csv", "id,text\n1,a\n")
    written(
        tmp_path,
        "parts/year=2024/part-0.parquet",
        pd.DataFrame({"id": ["3"], "text": "c"}).to_parquet(),
    )
    written(tmp_path, "parts/_SUCCESS", "")
    rows = read_table(tmp_path / "parts").to_numpy().tolist()
    assert rows == [["1", "a", "2023"], ["2", "b", "2023"], ["3", "c", "2024"]]
    with pytest.raises(InputError, match="same columns"):
        list(read_chunks([tmp_path / "parts", written(tmp_path, "other.csv", CLEAN)]))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "no rows"),
        ("a.csv", "text,label\nGood,a\nBig, heavy,b\n", "Line 3 .* has 3 cells"),
        ("a.csv", "text,label\nBig, heavy,b\nOld, dull,b\n", "Line 2 .* has 3 cells"),
        ("a.csv", workbook([NAMES, *ROWS]), "--encoding"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-12], "cut short"),
        ("a.csv.gz", CLEAN, "not a gzip"),
        ("a.jsonl", LINES[:-9], "Line 7"),
        ("a.xlsx", CLEAN, "not a readable workbook"),
        ("a.xlsx", workbook([NAMES, *ROWS])[:-50], "not a readable workbook"),
        ("a.parquet", FORMS["table.parquet"][:-9], "cut short"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "give CSV, xlsx"),
        ("a.svm", "1 1:2\n-1 2:1\n1 2:x\n", "Line 3"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_refusals_name_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(written(tmp_path, name, content))


def test_a_cell_past_the_limit_is_refused_and_not_split(tmp_path):
    path = written(tmp_path, "a.csv", 'text\n"' + ("word " * 200_000 + "\n") * 11 + '"\n')
    with pytest.raises(InputError, match="line 2 is past the limit"):
        read_table(path)


def test_research_corpora(data):
    for path in sorted((data / "uci_sentences").glob("*labelled.txt")):
        lines = path.read_text(encoding="utf-8").rstrip("\n").split("\n")
        assert read_table(path).to_numpy().tolist() == [line.split("\t") for line in lines]
    table = read_table(data / "processed_acl" / "kitchen" / "negative.review")
    assert table["label"].tolist() == ["negative"] * 1000


cells = st.text(
    st.characters(codec="utf-8", exclude_characters="\0") | st.sampled_from(',;\t"\r\n ')
)


@given(
    rows=st.lists(st.tuples(st.integers(0, 99).map("{:03}".format), cells, cells), min_size=1),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_table_is_read_back(tmp_path_factory, rows, delimiter, quoting, encoding):
    text = delimited(rows, delimiter=delimiter, quoting=quoting, lineterminator="\r\n")
    path = written(tmp_path_factory.getbasetemp(), "any.csv", text.encode(encoding))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reading, "CHUNK_ROWS", 2)
        assert list(read_table(path).itertuples(index=False, name=None)) == rows


@given(
    st.binary(max_size=60) | cells,
    st.sampled_from(["csv", "txt", "jsonl", "xlsx", "parquet", "csv.gz"]),
)
def test_any_bytes_give_a_table_or_a_message(tmp_path_factory, content, suffix):
    path = written(tmp_path_factory.getbasetemp(), f"any.{suffix}", content)
    try:
        assert len(read_table(path)) > 0
    except InputError as error:
        assert path.name in str(error)


def saved_sheet(path, rows, merges=()):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for span in merges:
        book.active.merge_cells(span)
    book.save(path)
    return path


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    rows = [["Survey"], [], ["text", "store"], ["Good", "North"], ["Slow"], ["Rude"]]
    rows += [["Tall", "South"], [], ["Nowhere"]]
    path = saved_sheet(tmp_path / "a.xlsx", rows, ["A1:B2", "B4:B6", "A7:A8", "B7:B8"])
    assert read_table(path).to_dict("list") == {
        "text": ["Good", "Slow", "Rude", "Tall", "Nowhere"],
        "store": ["North", "North", "North", "South", None],
    }


def test_a_formula_that_was_never_computed_is_refused(tmp_path):
    path = saved_sheet(tmp_path / "a.xlsx", [["text", "label"], ["Good", '=IF(C2>3,"a","b")']])
    with pytest.raises(InputError, match=r"row 2, column 2 .* has no stored value"):
        read_table(path)


def test_a_remark_that_was_stored_as_a_formula_is_text(tmp_path):
    path = saved_sheet(tmp_path / "a.xlsx", [["text"], ["=) great pan"], ["Fine"]])
    assert read_table(path)["text"].tolist() == ["=) great pan", "Fine"]
