"""`jstdci topics`, as an analyst runs it."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from jstdci import CrossDomainClassifier, Themes, load
from jstdci.benchmark import topics as benchmark
from jstdci.reproduce.corpora import read_airline_tweets, read_mds, read_restaurants
from jstdci.tables import reading
from jstdci.tables.example import load_example

REMARKS = {
    "coffee": ("Great espresso and coffee.", "The coffee and espresso were awful."),
    "queue": ("A quick queue at the till.", "A slow queue at the till."),
    "seats": ("Comfortable chairs and sofas.", "Dirty chairs and sofas."),
}


def cafe(n=240, seed=0):
    """Two remarks a visit. The north is worse, and the queue goes wrong in March."""
    rng, rows = np.random.default_rng(seed), []
    for visit in range(n):
        shop, month = ("north", "south")[visit % 2], 1 + 3 * visit // n
        chance = dict.fromkeys(REMARKS, 0.5 if shop == "north" else 0.05)
        chance["queue"] = 0.95 if month == 3 else 0.05
        said = [REMARKS[k][rng.random() < chance[k]] for k in rng.permutation(list(REMARKS))[:2]]
        rows.append((" ".join(said), shop, ("in", "out")[visit % 3 > 0], f"2024-0{month}-15"))
    return pd.DataFrame(rows, columns=["text", "shop", "way", "date"])


@pytest.fixture
def topics(run):
    """Run `topics` on the café's reviews, with three themes."""
    cafe().to_csv("cafe.csv", index=False)
    return lambda options, status=0: run(f"topics cafe.csv --topics 3 {options}", status)


def test_every_output_names_and_counts_the_themes_alike(topics, monkeypatch):
    monkeypatch.setattr(reading, "CHUNK_ROWS", 100)
    shown = topics("-o out.csv --passages p.csv --summary s.csv --report r.html").out
    out, passages, summary = map(pd.read_csv, ["out.csv", "p.csv", "s.csv"])
    assert passages.groupby("row").passage.agg(" ".join).tolist() == out.text.tolist()
    assert passages.shop.tolist() == out.shop.repeat(2).tolist()
    assert set(out.topic) <= set(passages.theme) == set(summary.theme) and len(summary) == 3
    complaints = passages[passages.sentiment == "negative"].theme.value_counts()
    assert complaints.to_dict() == summary.set_index("theme").negative.to_dict()
    for name, n in complaints.items():
        assert f"\n{name}\n" in shown and f" {n} complain" in shown
        assert name in Path("r.html").read_text("utf-8")


def test_groups_and_trends(topics):
    shown = topics("--by shop --by way --date date --summary s.csv").out
    assert "By shop. “north” is the worst" in shown and "By way." in shown
    assert (
        re.search("rising beyond chance for “[^”]*queue", shown) and shown.count("  rising: ") == 1
    )
    summary = pd.read_csv("s.csv")
    assert len(summary) == 2 * 2 * 3 * 3 and summary.documents.sum() == 2 * 240
    assert "one year" in topics("--date date --period year").out


def test_themes_are_renamed_merged_and_dropped_in_a_spreadsheet(topics):
    topics("--save-themes themes.csv")
    themes = pd.read_csv("themes.csv")
    themes["theme"] = np.where(themes.words.str.contains("queue"), "other", "Comfort")
    themes.to_csv("themes.csv", index=False)
    topics("--themes themes.csv --passages p.csv")
    passages = pd.read_csv("p.csv")
    expected = np.where(passages.passage.str.contains("queue"), "other", "Comfort")
    assert passages.theme.tolist() == expected.tolist()


def test_other_themes_are_found_beside_a_seeded_one_and_without_stop_words(topics):
    Path("themes.csv").write_text("drinks,espresso\nnosie,nosie\n")
    Path("stop.txt").write_text("sofa\n")
    printed = topics("--themes themes.csv --stop-words stop.txt --topics 4 --save m")
    themes = load("m").themes_
    assert "coffee" in themes["drinks"] and "No seed word of “nosie”" in printed.err
    words = {word for listed in themes.values() for word in listed}
    assert {"queue", "chairs"} <= words and "sofas" not in words


def test_a_saved_model_gives_the_next_file_the_same_themes(topics, run):
    topics("--save m")
    cafe(30, seed=1).to_csv("next.csv", index=False)
    assert "30 documents" in run("topics next.csv --model m -o a.csv").out
    run("predict m next.csv -o b.csv")
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes()
    assert set(pd.read_csv("a.csv").topic) <= set(load("m").themes_)


def test_ratings_overrule_a_model_which_overrules_the_lexicon(run):
    books, kitchen = load_example()
    backwards = books.label.map({"negative": "positive", "positive": "negative"})
    model = CrossDomainClassifier("none").fit(books.text, backwards, kitchen.text)
    model.save("backwards")
    kitchen.assign(stars=[1, 5] + [None] * (len(kitchen) - 2)).to_csv("rated.csv", index=False)
    run("topics rated.csv --rating-column stars --sentiment-model backwards -o out.csv --save m")
    expected = ["negative", "positive", *model.predict(kitchen.text[2:])]
    assert pd.read_csv("out.csv").predicted.tolist() == expected
    assert load("m").predict(kitchen.text[2:]).tolist() == expected[2:]
    assert "--sentiment-model" in run("topics rated.csv --model backwards", 2).err


def test_complaints_only(topics):
    shown = topics("--complaints-only").out
    assert "awful" in shown and "praise" not in shown and "Great" not in shown


def test_german_is_not_judged_by_an_english_lexicon(run):
    texts = ["Ich finde, dass die Klinge scharf ist.", "Das ist ein Griff, der nicht gut ist."]
    pd.DataFrame({"text": 20 * texts, "stars": 20 * [5, 1]}).to_csv("de.csv", index=False)
    printed = run("topics de.csv --topics 2 --save m")
    assert "looks like German" in printed.err and "sentiment not judged" in printed.out
    assert not {"ich", "ist", "das"} & set(load("m").vocabulary_.words)
    assert "no sentiment" in run("topics de.csv --model m --rating-column stars", 2).err
    printed = run("topics de.csv --topics 2 --language de --rating-column stars")
    assert "complain most about “griff" in printed.out and "German" not in printed.err


@pytest.mark.parametrize(
    "language, module, texts, word",
    [
        ("ja", "fugashi", ["電池がすぐに切れてしまう。", "画面がとても明るいです。"], "電池"),
        ("zh", "rjieba", ["电池很快就没电了。", "屏幕非常清晰。"], "电池"),
    ],
)
def test_a_language_without_spaces_has_themes_of_whole_words(language, module, texts, word):
    pytest.importorskip(module)
    model = Themes(2, language=language, random_state=0).fit(10 * texts)
    assert word in model.themes_[model.passages(texts).theme[0]]


def test_short_opinions_and_the_ways_of_typing_them(run):
    opinions = {
        "It arrived :)": "positive",
        "It arrived 😡": "negative",
        "Couldn't be more pleased": "positive",
        "Very good": "positive",
        "I like it": "positive",
        "Lovely colour and a nice shape but it leaks": "negative",
        "We used it except on Sundays": "neutral",
    }
    alike = {
        "It isn&#39;t sharp": "It isn't sharp",
        "Solid &amp; light<br>I love it": "Solid & light. I love it",
        "Leaks https://example.com/best/great": "Leaks",
        "No leaks — excellent lid": "No leaks. Excellent lid",
        "#NotHappy": "not happy",
        "sooo baaaad": "so bad",
    }
    pd.DataFrame({"text": [*opinions, *alike, *alike.values()]}).to_csv("in.csv", index=False)
    run("topics in.csv -o out.csv")
    out, n = pd.read_csv("out.csv"), len(opinions)
    assert out.predicted[:n].tolist() == list(opinions.values())
    typed, plain = np.split(out[["predicted", "confidence"]][n:].to_numpy(), 2)
    assert typed.tolist() == plain.tolist()


@pytest.mark.parametrize("texts", [["Good"], ["the", "", "of the"], ["!!!", "12 34"], ["x" * 9000]])
def test_a_table_with_little_to_say_gets_every_output(run, texts):
    pd.DataFrame({"id": 1, "text": texts}).to_csv("in.csv", index=False)
    files = "-o o.csv --passages p.parquet --summary s.csv --save-themes t.csv --report r.html"
    assert "nan" not in run(f"topics in.csv --by id --complaints-only {files}").out
    assert len(pd.read_csv("o.csv")) == len(texts)


@pytest.mark.parametrize(
    "options, message",
    [
        ("--rating-column shop", "'north' is not a rating"),
        ("--date shop", "Cannot read the date"),
        ("--language klingon", "not known"),
        ("--themes absent.csv", "absent.csv"),
        ("--passages p.doc", "Cannot tell what to write"),
        ("--passages out.csv", "same path"),
        ("--model cafe.csv", "drop --topics or --model"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(topics, options, message):
    assert message in topics(f"-o out.csv {options}", 2).err
    assert not Path("out.csv").exists()


def figures(measure, table):
    return {(name, method): value for name, method, value in measure(table, 0)}


def test_restaurant_sentences(data):
    table = read_restaurants(data)
    scores = figures(benchmark.sentiment, table)
    assert scores["sentiment F1", "jstdci"] > scores["sentiment F1", "VADER"] + 5
    ours, theirs = (
        benchmark.normalized_mutual_info_score(table.aspect, found(table.text, 0))
        for found in (benchmark.themes_of, benchmark.nmf)
    )
    assert ours > theirs + 0.15
    seeded = benchmark.themes_of(table.text, 0, seeds=benchmark.SEEDS)
    assert benchmark.macro_f1(table.aspect, seeded, list(benchmark.SEEDS)) > 75


def test_airline_tweets(data):
    tweets = read_airline_tweets(data)[:4000]
    found = Themes(random_state=0).fit(tweets.text).summarise(tweets.text)
    assert abs((found.sentiments == "negative").mean() - (tweets.label == "negative").mean()) < 0.1
    assert found.themes.index[0] == "customer service"
    assert all(found.themes.index.str.contains(word).any() for word in ("delay", "cancel", "bag"))


def test_books_are_given_no_theme_that_only_a_business_has(data):
    themes = Themes(random_state=0).fit(read_mds(data, "books").text[:500]).themes_
    assert not {"customer service", "delivery", "durability"} & set(themes)
