"""Shares, the verdict and abstention, as the commands give them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from jstdci import CrossDomainClassifier, load
from jstdci.corpora import load_example
from jstdci.tables import reading

BOOKS, KITCHEN = load_example()
ADAPT = "adapt books.csv kitchen.csv -o out.csv"
SHOPS = KITCHEN[["text"]].assign(
    shop=np.select([KITCHEN.index < 8, KITCHEN.index % 2 == 0], ["Bath", "Leeds"], "York"),
    posted=pd.date_range("2024-01-01", "2024-03-31", len(KITCHEN)).strftime("%d/%m/%Y"),
)
MONTH = pd.to_datetime(SHOPS.posted, dayfirst=True).dt.to_period("M").rename("month")


@pytest.fixture(scope="module")
def model():
    return CrossDomainClassifier(random_state=0).fit(BOOKS.text, BOOKS.label, target=KITCHEN.text)


def test_one_set_of_shares_in_the_terminal_the_file_and_the_report(run, model):
    SHOPS.to_csv("kitchen.csv", index=False)
    printed = run(f"{ADAPT} --by shop --date posted --report r.html")
    table, expected = pd.read_csv("out-shares.csv"), model.shares([SHOPS.shop, MONTH])
    np.testing.assert_allclose(table.share, expected.share, atol=1e-4)
    assert table.low.isna().all() and set(table.shop[table.too_few]) == {"Bath"}
    counts = pd.crosstab([SHOPS.shop, MONTH], pd.read_csv("out.csv").predicted)
    assert table.labelled.tolist() == counts.stack().tolist()

    lines = [line.split() for line in printed.out.splitlines()]
    assert lines[1] == [
        "Bath",
        "2024-01",
        "8",
        *" (unchecked) ".join(f"{s:.0%}" for s in expected.share[:2]).split(),
        "(unchecked)",
        "*",
    ]
    page = BeautifulSoup(Path("r.html").read_text("utf-8"), "html.parser")
    assert any(
        f"2024-03{expected.share.iloc[-2]:.0%}" in trend.text for trend in page.select(".trend")
    )
    for label, share in model.shares()[["class", "share"]].to_numpy():
        assert f"{label} {share:.0%}" in printed.err and f"{share:.0%}" in page.h1.text
    assert (
        f"\n{model.verdict_}\n" in printed.err
        and page.select_one(".verdict").text == model.verdict_
    )
    assert not any(model.verdict_ in box.text for box in page.select(".warnings"))


def test_predict_reads_its_own_batch_and_changes_no_label(run, model, monkeypatch):
    monkeypatch.setattr(reading, "CHUNK_ROWS", 50)
    model.save("m")
    later = SHOPS[(KITCHEN.label == "positive") | (KITCHEN.index % 4 == 0)]
    later.rename(columns={"shop": "rows"}).to_csv("later.csv", index=False)
    said = run("predict m later.csv -o out.xlsx --by rows --shares shares.parquet").err
    assert pd.read_excel("out.xlsx").predicted.tolist() == model.predict(later.text).tolist()
    assert (
        f"positive {model.shares(X=later.text).share[1]:.0%} (unchecked)." in said
        and "Warning" not in said
    )
    table = pd.read_parquet("shares.parquet")
    np.testing.assert_allclose(table.share, model.shares(later.shop, X=later.text).share, atol=1e-4)
    assert table.by_rows.unique().tolist() == ["Bath", "Leeds", "York"]
    assert "Warning: These documents do not look like" in run("predict m books.csv -o out.csv").err


def test_an_ambiguous_date_stops_predict_before_it_writes(run, model):
    model.save("m")
    SHOPS.assign(posted="01/02/2024").to_csv("later.csv", index=False)
    line = "predict m later.csv -o out.csv --date posted"
    assert "--date-order dmy" in run(line, 2).err and not Path("out.csv").exists()
    assert "2024-02" in run(f"{line} --date-order dmy").out


@pytest.mark.parametrize("command", [ADAPT, "predict m kitchen.csv -o out.csv"])
def test_abstaining_and_flagging(run, model, command):
    model.save("m")
    pd.DataFrame({"text": [*KITCHEN.text, "Zzyzx qwrk"]}).to_csv("kitchen.csv", index=False)
    plain, before = run(command).err, pd.read_csv("out.csv")
    said = run(f"{command} --min-confidence 0.8 --flag-unfamiliar").err
    out, unsure = pd.read_csv("out.csv"), before.confidence < 0.8
    assert unsure.any() and out.predicted.equals(before.predicted.mask(unsure))
    assert out.confidence.equals(before.confidence) and f"{unsure.sum()} rows (" in said
    assert out.unfamiliar.iloc[-1] and out.unfamiliar.mean() < 0.1
    assert next(line for line in plain.splitlines() if line.startswith("Shares")) in said


def test_a_topic_model_has_shares_by_group_too(run):
    SHOPS.to_csv("kitchen.csv", index=False)
    run("topics kitchen.csv --topics 2 --save m")
    run("predict m kitchen.csv -o out.csv --by shop")
    counted = pd.crosstab(SHOPS.shop, pd.read_csv("out.csv").predicted, normalize="index").stack()
    table = pd.read_csv("out-shares.csv", index_col=["shop", "class"])
    np.testing.assert_allclose(table.share[counted.index], counted, atol=1e-4)
    assert "flag no rows" in run("predict m kitchen.csv -o out.csv --flag-unfamiliar", 2).err


@pytest.mark.parametrize("column", ["stars", "sentiment"])
def test_stars_with_a_neutral_class_are_marked_against_words(run, column):
    stars = BOOKS.label.map({"positive": 5, "negative": 1}).where(BOOKS.index >= 20, 3)
    BOOKS[["text"]].assign(stars=stars).to_csv("books.csv", index=False)
    KITCHEN.rename(columns={"label": column}).to_csv("kitchen.csv", index=False)
    said = run(f"{ADAPT} --method none --stars --neutral --save m").err
    assert load("m").classes_.tolist() == ["negative", "neutral", "positive"]
    assert f"never saw: {(pd.read_csv('out.csv').predicted == KITCHEN.label).mean():.1%}" in said


def test_a_language_is_saved_with_the_model(run):
    run(f"{ADAPT} --method none --language Deutsch --save m")
    assert load("m").model_.scorer.tokenizer.stem == "german"
    assert "'Klingon' is not known" in run(f"{ADAPT} --language Klingon", 2).err


def test_no_cell_of_a_table_commands_the_terminal(run):
    BOOKS.assign(label="\x1b[2J" + BOOKS.label).to_csv("books.csv", index=False)
    SHOPS.assign(shop="\x1b]0;" + SHOPS.shop + "\x07").to_csv("kitchen.csv", index=False)
    printed = run(f"{ADAPT} --method none --by shop")
    assert "Leeds" in printed.out and not {"\x1b", "\x07"} & {*printed.out, *printed.err}
