"""The commands, as a user runs them."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from jstdci import CrossDomainClassifier, load
from jstdci.adapt.methods import METHODS
from jstdci.cli import options
from jstdci.corpora import load_example
from jstdci.jobs import routine
from jstdci.tables import columns, reading
from jstdci.tables.reading import read_table

BOOKS, KITCHEN = load_example()
ADAPT = "adapt books.csv kitchen.csv -o out.csv --method dci"


@pytest.fixture(scope="module")
def expected():
    model = CrossDomainClassifier("dci", random_state=0)
    return model.fit(BOOKS.text, BOOKS.label, target=KITCHEN.text)


def predicted(path="out.csv"):
    return read_table(path)["predicted"].tolist()


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "jstdci", "adapt", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--text-column" in done.stdout
    assert "click" in done.stderr and "numpy" not in done.stderr
    assert set(options.METHODS) == set(METHODS)


def test_demo(run):
    assert "model-written" in run("demo").out


def test_adapt_keeps_every_row_and_column(run, expected, monkeypatch):
    monkeypatch.setattr(reading, "CHUNK_ROWS", 100)
    target = KITCHEN[["text"]].assign(id="007", predicted="old")
    target.to_csv("kitchen.csv", index=False, sep=";", encoding="utf-16")
    assert run(ADAPT).out == ""
    out = read_table("out.csv")
    assert list(out.columns) == ["text", "id", "input_predicted", "predicted", "confidence"]
    assert out.iloc[:, :3].to_numpy().tolist() == target.to_numpy().tolist()
    assert predicted() == expected.transduction_.tolist()
    confidence = out["confidence"].astype(float)
    np.testing.assert_allclose(confidence, expected.transduction_proba_.max(axis=1), atol=1e-6)


def test_target_labels_are_marked_and_never_fitted(run, expected):
    truth = KITCHEN.label.str.upper().where(KITCHEN.index < 100)
    truth[100] = "unsure"
    KITCHEN.assign(label=truth).to_csv("kitchen.csv", index=False)
    said = run(ADAPT + " --report report.html").err
    assert predicted() == expected.transduction_.tolist()
    assert f"{(expected.transduction_ == KITCHEN.label)[:100].mean():.1%}" in said
    assert "100 labelled target rows" in said and "no adaptation" in said and "'unsure'" in said
    assert "kitchen.csv" in Path("report.html").read_text(encoding="utf-8")


def test_stars_and_several_text_columns(run, expected):
    halves = BOOKS.text.str.partition(" ")
    stars = BOOKS.label.map({"positive": "5.0", "negative": "2 of 5"})
    pd.DataFrame({"Title": halves[0], "Body": halves[2], "Rating": stars}).to_excel("books.xlsx")
    named = "--text-column title --text-column body --text-column text"
    run(f"adapt books.xlsx kitchen.csv -o out.jsonl --method dci --stars {named}")
    assert predicted("out.jsonl") == expected.transduction_.tolist()


def test_several_sources_unlabelled_rows_and_given_shares(run):
    numbered = BOOKS.assign(label=(BOOKS.label == "positive").astype(int))
    numbered[:120].to_parquet("a.parquet")
    numbered[120:].assign(label=numbered.label.where(BOOKS.index >= 130)).to_csv("b.csv")
    said = run("adapt a.parquet b.csv kitchen.csv -o out.parquet --target-ratio 1=0.8,0=0.2").err
    assert "10 source rows have no label" in said and "0 20% (unchecked), 1 80% (unchecked)" in said
    assert set(predicted("out.parquet")) == {0, 1}


def test_counts_in_and_out(run):
    for name, table in [("books", BOOKS), ("kitchen", KITCHEN)]:
        counts = [
            " ".join(f"{w}:{n}" for w, n in Counter(t.lower().split()).items()) for t in table.text
        ]
        Path(name).write_text("\n".join(counts + (" #label#:" + table.label)), encoding="utf-8")
    run("adapt books kitchen -o out.jsonl --method dci --save m")
    run("predict m out.jsonl -o again.csv")
    assert predicted("again.csv") == predicted("out.jsonl")
    assert np.mean(predicted("again.csv") == KITCHEN.label) > 0.6


def test_a_large_target_is_sampled_and_all_scored(run, monkeypatch):
    monkeypatch.setattr(routine, "FIT_ROWS", 200)
    monkeypatch.setattr(reading, "CHUNK_ROWS", 60)
    KITCHEN.assign(label=KITCHEN.label[:30]).to_csv("kitchen.csv", index=False)
    said = run(ADAPT + " --save m --report report.html").err
    assert "sample of 100" in said and "30 labelled target rows" in said
    assert len(load("m").transduction_) == 100
    assert predicted() == load("m").predict(KITCHEN.text).tolist()


def test_predict_streams_several_files_and_empty_texts(run, expected, monkeypatch):
    monkeypatch.setattr(reading, "CHUNK_ROWS", 3)
    expected.save("m")
    texts = ["", *KITCHEN.text[:9], " ", "NA"]
    table = pd.DataFrame({"id": range(12), "text": texts})
    table[:7].to_csv("part-0.csv", index=False)
    table[7:].to_parquet("part-1.parquet")
    assert "2 rows have no text" in run("predict m part-* -o out.xlsx").err
    assert [label or None for label in predicted("out.xlsx")] == expected.predict(texts).tolist()


def test_topics_then_predict(run):
    KITCHEN.to_csv("kitchen.csv", index=False)
    shown = run("topics kitchen.csv --topics 2 --by label -o out.csv --save m --report r.html").out
    assert "label" in shown and "<html" in Path("r.html").read_text(encoding="utf-8")
    run("predict m kitchen.csv -o again.csv")
    assert Path("again.csv").read_bytes() == Path("out.csv").read_bytes()
    assert list(read_table("out.csv").columns[2:]) == ["predicted", "confidence", "topic"]


@pytest.mark.parametrize("fit", [ADAPT, "topics kitchen.csv --topics 2 -o out.csv"])
def test_a_model_remembers_its_text_columns(run, fit):
    for name, table in [("books", BOOKS), ("kitchen", KITCHEN)]:
        title, body = table.text.str[:40], table.text.str[40:]
        table.assign(title=title, text=body).to_csv(f"{name}.csv", index=False)
    run(f"{fit} --save m --text-column 3 --text-column text")
    model, later = load("m"), read_table("kitchen.csv")
    assert model.text_columns_ == ["title", "text"]
    later.iloc[:, ::-1].to_csv("later.csv", index=False)
    run("predict m later.csv -o told.csv --text-column title --text-column text")
    run("predict m later.csv -o untold.csv")
    run("predict m later.csv -o body.csv --text-column text")
    assert Path("untold.csv").read_bytes() == Path("told.csv").read_bytes()
    assert Path("untold.csv").read_bytes() != Path("body.csv").read_bytes()
    later[["text"]].to_csv("later.csv", index=False)
    assert "Warning: later.csv has no column 'title'" in run("predict m later.csv -o x.csv").err


def test_a_source_and_a_target_of_different_shapes(run, expected):
    KITCHEN[["text"]].to_csv("kitchen.csv", index=False, header=False)
    run(f"{ADAPT} --no-header --separator none --sheet 2")
    assert predicted() == expected.transduction_.tolist()
    with pd.ExcelWriter("both.xlsx") as book:
        KITCHEN[["text"]].to_excel(book, sheet_name="New", index=False, header=False)
        BOOKS.to_excel(book, sheet_name="Old", index=False)
    options = "--sheet old --target-sheet new --target-no-header"
    run(f"adapt both.xlsx both.xlsx -o again.csv --method dci {options}")
    assert predicted("again.csv") == predicted()


def test_verbatim_output(run, expected):
    expected.save("m")
    Path("tweets.csv").write_text("text\n@shop thanks\n@shop never again\n")
    assert run("predict m tweets.csv -o out.csv").err.count("--verbatim") == 1
    assert read_table("out.csv")["text"][0] == "'@shop thanks"
    assert "--verbatim" not in run("predict m tweets.csv -o out.csv --verbatim").err
    assert read_table("out.csv")["text"][0] == "@shop thanks"


def test_a_refusal_names_the_file_and_its_line(run, expected, monkeypatch):
    monkeypatch.setattr(reading, "CHUNK_ROWS", 3)
    monkeypatch.setattr(columns, "MAX_CHARACTERS", 1000)
    expected.save("m")
    Path("later.csv").write_text('text\n"Big\nand heavy"\n\n' + '"Oh, fine"\n' * 6 + "long " * 300)
    assert "line 11 of later.csv" in run("predict m kitchen.csv later.csv -o out.csv", 2).err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("adapt books.csv kitchen.csv", "Missing option '-o'"),
        ("adapt absent.csv kitchen.csv -o out.csv", "Cannot read absent.csv"),
        ("adapt kitchen.csv books.csv -o out.csv", "'text'. Name it with --label-column"),
        ("adapt books.csv kitchen.csv -o kitchen.csv", "is an input"),
        ("adapt books.csv kitchen.csv -o absent/out.csv", "Cannot write"),
        ("adapt books.csv kitchen.csv -o out.doc", "end it in .csv"),
        ("adapt books.csv long.csv -o out.xlsx", "32,767"),
        (ADAPT + " --save out.csv", "same path"),
        (ADAPT + " --report absent/r.html", "Cannot write"),
        (ADAPT + " --text-column body", "Its columns are 'text', 'label'"),
        (ADAPT + " --encoding klingon", "Unknown encoding"),
        (ADAPT + " --stars --label-column text", "is not a rating"),
        (ADAPT + " --target-ratio 0.8", "good=0.8,bad=0.2"),
        (ADAPT + " --method best", "is not one of"),
        (ADAPT + " --jobs 0", "--jobs"),
        ("predict books.csv kitchen.csv -o out.csv", "not a jstdci model"),
        ("topics kitchen.csv --by month", "no column 'month'"),
    ],
)
def test_a_mistake_is_one_line_before_any_fitting(run, monkeypatch, line, cause):
    monkeypatch.delattr(CrossDomainClassifier, "fit")
    Path("long.csv").write_text("text\n" + "word " * 7000)
    before = set(Path().iterdir())
    last = run(line, status=2).err.splitlines()[-1]
    assert last.startswith("Error: ") and cause in last
    assert set(Path().iterdir()) == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (ADAPT + " --label-column text", "id column"),
        (ADAPT + " --target-ratio good=0.5,bad=0.5", "the classes are"),
        (ADAPT + " --dictionary absent.csv", "Cannot read absent.csv"),
        ("topics kitchen.csv --lexicon absent.tff", "Cannot read absent.tff"),
        ("reproduce nothing --data .", "mds"),
    ],
)
def test_the_library_refuses_in_one_line_too(run, line, cause):
    assert cause in run(line, status=2).err.splitlines()[-1]


def test_a_cluster_without_dask_says_what_to_install(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "jstdci[distributed]" in run(ADAPT + " --scheduler local", status=2).err
