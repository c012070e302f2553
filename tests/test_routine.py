"""The monthly routine, and files that come with no labelled source."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from jstdci import CrossDomainClassifier, InputError, load
from jstdci.corpora import load_example

BOOKS, KITCHEN = load_example()
EXPORT = KITCHEN[["text"]].assign(
    id=KITCHEN.index, posted=np.where(KITCHEN.index < 130, "2024-01-09", "2024-02-09")
)
ADAPT = "adapt books.csv export.csv -o out.csv --method none --date posted"
CODEBOOK = 'class,words\ncleaning,"wash, dishwasher"\nprice,"cost, money"\nother,\n'


def answer(path, ids):
    """Fill in a sheet, given the id of each row of its target. Return the answers by id."""
    sheet = pd.read_csv(path)
    truth = KITCHEN.label[np.asarray(ids)[sheet.row - 1]]
    sheet.assign(answer=truth.to_numpy()).to_csv(path, index=False)
    return truth.to_dict()


def answered():
    return pd.read_csv("out.csv").query("answered").set_index("id").predicted.to_dict()


def checked_months():
    return pd.read_csv("out-shares.csv").dropna(subset="low").month.unique().tolist()


@pytest.fixture
def january(run):
    EXPORT[:130].to_csv("export.csv", index=False)
    run(f"{ADAPT} --ask 30 jan.csv")
    return answer("jan.csv", EXPORT.id)


def test_month_two_on_an_appended_and_shuffled_file(run, january):
    (shuffled := EXPORT.sample(frac=1, random_state=0)).to_csv("export.csv", index=False)
    said = run(f"{ADAPT} --answers jan.csv --ask 30 feb.csv").err
    assert answered() == january and "30 of 30 answers matched" in said
    assert checked_months() == ["2024-01"]
    february = answer("feb.csv", shuffled.id)
    assert sum(row >= 130 for row in february) >= 24
    printed = run(f"{ADAPT} --answers jan.csv --answers feb.csv --changes changes.csv --width 10")
    assert answered() == january | february and checked_months() == ["2024-01", "2024-02"]
    assert (
        "no clear change from 2024-01 to 2024-02" in printed.out and "more answers" in printed.err
    )
    assert pd.read_csv("changes.csv").verdict.tolist() == ["no clear change"] * 2


def test_a_trimmed_file_keeps_its_intervals(run, january):
    EXPORT[40:130].to_csv("export.csv", index=False)
    run(f"{ADAPT} --answers jan.csv")
    assert answered() == {row: label for row, label in january.items() if row >= 40}
    assert checked_months() == ["2024-01"]


def test_next_months_own_file_is_taught_and_not_measured(run, january):
    EXPORT[130:].to_csv("export.csv", index=False)
    run(ADAPT)
    before = pd.read_csv("out.csv").confidence
    assert "0 of 30 answers matched" in run(f"{ADAPT} --answers jan.csv").err
    assert checked_months() == [] and not pd.read_csv("out.csv").confidence.equals(before)


def test_equal_texts_keep_their_own_answers(run):
    table = EXPORT.assign(text=EXPORT.text.where(EXPORT.id % 2 == 0, "It is fine"))
    table.to_csv("export.csv", index=False)
    run(f"{ADAPT} --ask 40 sheet.csv")
    given = answer("sheet.csv", table.id)
    table.sample(frac=1, random_state=0).iloc[:, ::-1].to_csv("export.csv", index=False)
    run(f"{ADAPT} --answers sheet.csv")
    assert answered() == given


def test_answers_on_a_second_worksheet_count(run, january):
    with pd.ExcelWriter("jan.xlsx") as book:
        for name, part in pd.read_csv("jan.csv").groupby("answer"):
            part.to_excel(book, sheet_name=name, index=False)
    run(f"{ADAPT} --answers jan.xlsx")
    assert answered() == january


def test_predict_asks_and_reports_and_is_not_flattered_by_what_it_learned(run, january):
    run(f"{ADAPT} --answers jan.csv --save m")
    shares = pd.read_csv("out-shares.csv")
    line = "predict m export.csv -o out.csv --date posted"
    run(f"{line} --answers jan.csv --ask 5 more.csv --report r.html")
    assert answered() == january and len(pd.read_csv("more.csv")) == 5
    ends = ["share", "low", "high"]
    np.testing.assert_allclose(pd.read_csv("out-shares.csv")[ends], shares[ends], atol=0.04)


def test_an_edited_table_of_shares_is_kept(run, january):
    Path("out-shares.csv").write_text("my figures")
    assert "out-shares-2.csv" in run(ADAPT).err
    assert Path("out-shares.csv").read_text() == "my figures"


@pytest.mark.parametrize("several", ["", "--multilabel"])
def test_a_codebook_from_first_run_to_saved_model(run, several):
    Path("book.csv").write_text(CODEBOOK)
    line = f"adapt kitchen.csv -o out.csv --codebook book.csv {several}"
    assert "(unchecked)" in run(f"{line} --ask 3 sheet.csv").err
    labels = ["cleaning; price", "none", "price"] if several else ["cleaning", "other", "price"]
    (sheet := pd.read_csv("sheet.csv")).assign(answer=labels).to_csv("sheet.csv", index=False)
    run(f"{line} --answers sheet.csv --save m --report r.html")
    assert pd.read_csv("out.csv").predicted[sheet.row - 1].tolist() == [
        a.replace("none", "other") for a in labels
    ]
    assert "Words that it learned" in Path("r.html").read_text("utf-8")
    Path("later.csv").write_text("text\nFar too expensive for the money\n")
    run("predict m later.csv -o out.csv")
    assert pd.read_csv("out.csv").predicted.tolist() == ["price"]


def test_sentiment_needs_no_source_and_never_sees_the_labels(run):
    KITCHEN.to_csv("kitchen.csv", index=False)
    assert "never saw" in run("adapt kitchen.csv -o out.csv --codebook sentiment").err
    model = CrossDomainClassifier(codebook="sentiment", random_state=0).fit(target=KITCHEN.text)
    assert pd.read_csv("out.csv").predicted.tolist() == model.transduction_.tolist()


def test_a_partly_labelled_file_is_its_own_evidence(run):
    assert "nothing to learn from" in run("adapt kitchen.csv -o out.csv", 2).err
    known = KITCHEN.index % 2 == 0
    KITCHEN.assign(label=KITCHEN.label.where(known)).to_csv("kitchen.csv", index=False)
    for option in ("", "--random-sample"):
        said = run(f"adapt kitchen.csv -o out.csv {option}").err
        assert ("with 90% intervals" in said) == bool(option)
        assert (pd.read_csv("out.csv").predicted == KITCHEN.label)[~known].mean() > 0.75


def test_a_source_with_several_labels_a_row(run):
    tags = BOOKS.label.where(~BOOKS.text.str.contains("character"), BOOKS.label + "; people")
    BOOKS.assign(label=tags).to_csv("books.csv", index=False)
    run("adapt books.csv kitchen.csv -o out.csv --multilabel --save m")
    assert load("m").classes_.tolist() == ["negative", "people", "positive"]


def test_a_shuffled_frame_misleads_nobody():
    shuffled = KITCHEN.sample(frac=1, random_state=0)
    clf = CrossDomainClassifier("none", random_state=0).fit(BOOKS.text, BOOKS.label, shuffled.text)
    rows = clf.ask(30)
    with pytest.raises(InputError, match="positions or labels"):
        clf.tell({row: shuffled.label[row] for row in rows})
    clf.tell(shuffled.label.iloc[rows])
    assert clf.transduction_[rows].tolist() == shuffled.label.iloc[rows].tolist()
    assert clf.shares(KITCHEN.label).equals(clf.shares(shuffled.label))


def test_blank_and_foreign_rows_get_no_confident_label_and_no_secret_is_saved(tmp_path):
    odd = [
        "",
        None,
        "Das ist nicht gut und ich bin sehr enttäuscht",
        "My card 4111111111111111 broke",
    ]
    clf = CrossDomainClassifier(random_state=0).fit(BOOKS.text, BOOKS.label, [*odd, *KITCHEN.text])
    assert clf.transduction_[:2].tolist() == [None, None] and clf.transduction_proba_[2].max() < 0.6
    clf.save(tmp_path / "m")
    assert not {"4111111111111111", "enttäuscht"} & set(
        load(tmp_path / "m").model_.scorer.terms.words
    )
