"""Sheets of rows to check, out through `adapt --ask` and back through `--answers`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from jstdci import CrossDomainClassifier, load
from jstdci.corpora import load_example
from jstdci.jobs import routine
from jstdci.tables import reading
from jstdci.tables.sheets import read_sheet

BOOKS, KITCHEN = load_example()
ADAPT = "adapt books.csv kitchen.csv -o out.csv --method none"


def filled(path):
    """A sheet with the true label in each row."""
    sheet = pd.read_excel(path) if path.endswith("xlsx") else pd.read_csv(path)
    return sheet.assign(answer=KITCHEN.label[sheet.row - 1].to_numpy(object))


def answers_in(model="m"):
    return load(model).answers_.answer.dropna().to_dict()


def labels_of(sheet):
    return KITCHEN.label[sheet.row - 1].to_dict()


@pytest.fixture
def sheet(run):
    run(f"{ADAPT} --ask 20 check.xlsx")
    return filled("check.xlsx")


def test_a_workbook_has_a_drop_down_no_guess_and_no_formula(run):
    KITCHEN[["text"]].radd("=1+1 \x1b").to_csv("kitchen.csv", index=False)
    run(f"{ADAPT} --ask 20 check.xlsx --new-class spam")
    rows, menu = load_workbook("check.xlsx").worksheets
    (rule,) = rows.data_validations.dataValidation
    assert rule.sqref == "C2:C21" and rule.formula1 == "classes!$A$1:$A$4"
    assert [cell.value for cell in menu["A"]] == ["negative", "positive", "spam", "skip"]
    assert not {"negative", "positive"} & {cell for row in rows.values for cell in row}
    assert all(cell.data_type == "s" and cell.value[:4] == "=1+1" for cell in rows["B"][1:])


def test_rounds_add_up_to_what_python_gives(run, sheet):
    sheet.to_excel("check.xlsx", index=False)
    run(f"{ADAPT} --answers check.xlsx --ask 20 more.csv")
    (more := filled("more.csv")).to_csv("more.csv", index=False)
    said = run(f"{ADAPT} --answers check.xlsx --answers more.csv --shares shares.csv").err

    clf = CrossDomainClassifier("none", random_state=0).fit(BOOKS.text, BOOKS.label, KITCHEN.text)
    for asked in (sheet, more):
        rows = clf.ask(20)
        assert rows.tolist() == (asked.row - 1).tolist()
        clf.tell(KITCHEN.label[rows])
    out, ends = pd.read_csv("out.csv"), ["share", "low", "high"]
    assert out.predicted.tolist() == clf.transduction_.tolist()
    assert set(out.index[out.answered]) == set(clf.answers_.index)
    np.testing.assert_allclose(pd.read_csv("shares.csv")[ends], clf.shares()[ends], atol=1e-4)
    assert f"\n{clf.verdict_}\n" in said and "40 of 40 answers matched" in said


def test_a_sheet_that_was_sorted_partly_filled_and_saved_again(run, sheet):
    kept = sheet[:12]
    typed = sheet.assign(answer=[*(" " + kept.answer.str.upper()), "Skip", "?", *[None] * 6])
    typed = typed.sort_values("text").iloc[:, ::-1].assign(note="Größe")
    typed.to_csv("semicolons.csv", sep=";", encoding="cp1252", errors="replace")
    typed.to_csv("unicode.txt", sep="\t", encoding="utf-16", index=False)
    typed[["key", "answer"]].to_excel("bare.xlsx", startrow=2, index=False)
    typed.to_json("records.jsonl", orient="records", lines=True)
    lines = typed.to_csv(index=False).splitlines(keepends=True)
    Path("header_sorted_in.csv").write_text("".join([*lines[1:9], lines[0], *lines[9:]]), "utf-8")
    said = run(f"{ADAPT} --answers semicolons.csv --save m").err
    assert answers_in() == labels_of(kept) and "Skipped: 2; left blank: 6" in said

    def read(name):
        return [(q.key, q.answer) for q in read_sheet(Path(name)).questions]

    for name in ["unicode.txt", "bare.xlsx", "records.jsonl", "header_sorted_in.csv"]:
        assert read(name) == read("semicolons.csv"), name


def test_answers_follow_their_rows_when_the_target_is_sorted(run, sheet):
    sheet.to_csv("done.csv", index=False)
    KITCHEN.assign(was=KITCHEN.index).sort_values("text").to_excel("sorted.xlsx", index=False)
    said = run("adapt books.csv sorted.xlsx -o out.csv --method none --answers done.csv").err
    answered = pd.read_csv("out.csv").query("answered")
    assert answered.set_index("was").predicted.to_dict() == labels_of(sheet)
    assert f"Accuracy on {len(KITCHEN) - 20} labelled" in said


def test_answers_to_a_large_target_outlive_another_sample(run, monkeypatch):
    monkeypatch.setattr(routine, "FIT_ROWS", 100)
    monkeypatch.setattr(reading, "CHUNK_ROWS", 70)
    KITCHEN[["text"]].assign(shop=KITCHEN.index // 10).to_csv("kitchen.csv", index=False)
    run(f"{ADAPT} --ask 20 check.csv")
    (sheet := filled("check.csv")).to_csv("check.csv", index=False)
    run(f"{ADAPT} --answers check.csv --seed 5 --by shop --report r.html")
    out, shares = pd.read_csv("out.csv"), pd.read_csv("out-shares.csv").query("`class` > 'o'")
    assert out.predicted[out.answered].to_dict() == labels_of(sheet)
    assert shares.answered.tolist() == out.groupby("shop").answered.sum().tolist()
    assert shares.rows.sum() == len(KITCHEN) and (shares.low < shares.high).all()


def test_rows_without_text_are_not_asked(run):
    KITCHEN.assign(text=KITCHEN.text[:40], label="").to_csv("kitchen.csv")
    run(f"{ADAPT} --ask 100 check.csv")
    assert sorted(pd.read_csv("check.csv").row) == list(range(1, 41))


def test_a_new_class_is_never_silent(run, sheet):
    sheet.assign(answer=["Spam", "spam", "positives", *sheet.answer[3:]]).to_csv("done.csv")
    refusal = run(f"{ADAPT} --answers done.csv", 2).err
    assert "'positives' (line 4 of done.csv) is not a class. Is it 'positive'?" in refusal
    said = run(f"{ADAPT} --answers done.csv --new-class positives --save m").err
    assert "Warning: 'Spam' (line 2 of done.csv and 1 more)" in said and "'positives'" not in said
    assert load("m").classes_.tolist() == ["Spam", "negative", "positive", "positives"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{ADAPT} --answers new/kitchen.csv", "no columns 'answer' and 'key'"),
        (f"{ADAPT} --answers absent.xlsx", "Cannot read absent.xlsx"),
        (f"{ADAPT} --ask 5 done.csv", "holds answers"),
        (f"{ADAPT} --ask 5 done.csv --answers done.csv", "holds answers"),
        (f"{ADAPT} --ask 5 books.csv", "not a blank sheet"),
        (f"{ADAPT} --ask 5 check.parquet", "end its name in .xlsx"),
        (f"{ADAPT} --shares done.csv", "holds answers"),
        ("adapt books.csv kitchen.csv -o done.csv", "holds answers"),
        ("topics kitchen.csv -o done.csv", "holds answers"),
        ("check books.csv kitchen.csv -o o.csv --answers done.csv", "needs a terminal"),
    ],
)
def test_a_mistake_loses_no_answer(run, sheet, monkeypatch, line, cause):
    monkeypatch.delattr(CrossDomainClassifier, "fit")
    sheet.to_csv("done.csv", index=False)
    Path("new").mkdir()
    pd.concat([KITCHEN, BOOKS[:1]]).to_csv("new/kitchen.csv", index=False)
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    assert cause in run(line, 2).err.splitlines()[-1]
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before
