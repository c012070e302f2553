"""`jstdci topics`, as an analyst runs it."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from jstdci import CrossDomainClassifier, Themes, load
from jstdci.corpora import load_example, read_airline_tweets, read_restaurant_pairs
from jstdci.reproduce.codebooks import several
from jstdci.tables import reading
from jstdci.text.codebooks import read_codebook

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
        re.search(r"“[^”]*(queue|till)[^”]*” may have risen from .*2024-03", shown)
        and shown.count("  may have risen ") == 1
    )
    summary = pd.read_csv("s.csv")
    assert len(summary) == 2 * 2 * 3 * 3 and summary.documents.sum() == 2 * 240
    assert "one year" in topics("--date date --period year").out


def test_themes_are_renamed_merged_and_dropped_in_a_spreadsheet(topics, run):
    topics("--save-themes themes.csv")
    themes = pd.read_csv("themes.csv")
    themes["theme"] = np.where(themes.words.str.contains("queue"), "other", "Comfort")
    themes.to_csv("themes.csv", index=False)
    run("topics cafe.csv --themes themes.csv --passages p.csv")
    passages = pd.read_csv("p.csv")
    expected = np.where(passages.passage.str.contains("queue"), "other", "Comfort")
    assert passages.theme.tolist() == expected.tolist()


def test_other_themes_are_found_beside_a_seeded_one_and_without_stop_words(topics):
    Path("themes.csv").write_text("drinks,espresso\nnosie,nosie\n")
    Path("stop.txt").write_text("sofa\n")
    printed = topics("--themes themes.csv --stop-words stop.txt --topics 4 --save m")
    themes = load("m").themes_
    assert themes["drinks"] == ["espresso"] and "No passage is about “nosie”" in printed.err
    words = {word for listed in themes.values() for word in listed}
    assert {"queue", "chairs"} <= words and not any("sofa" in name for name in themes)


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
    adjectives = ["lange", "kurze", "neue", "breite", "schmale"]
    adverbs = ["wirklich", "leider", "ziemlich", "immer", "überhaupt"]
    texts = [
        text
        for adjective, adverb in zip(adjectives, adverbs, strict=True)
        for text in (
            f"Ich finde, dass die {adjective} Klinge {adverb} scharf ist.",
            f"Das ist der {adjective} Griff, der {adverb} nicht gut ist.",
        )
    ]
    pd.DataFrame({"text": 4 * texts, "stars": 20 * [5, 1]}).to_csv("de.csv", index=False)
    printed = run("topics de.csv --topics 2 --save m")
    assert "looks like German" in printed.err and "sentiment not judged" in printed.out
    assert not {"ich", "ist", "das"} & {word for own in load("m").themes_.values() for word in own}
    assert "no sentiment" in run("topics de.csv --model m --rating-column stars", 2).err
    printed = run("topics de.csv --topics 2 --language de --rating-column stars")
    assert "complain most about “griff" in printed.out and "German" not in printed.err


@pytest.mark.parametrize(
    "language, module, sentence, before, after, word",
    [
        (
            "ja",
            "fugashi",
            "{}電池が{}切れてしまう。",
            "新しい 古い 小さい 大きい 安い",
            "すぐ また よく もう 急に",
            "電池",
        ),
        (
            "zh",
            "rjieba",
            "{}电池{}就没电了。",
            "这个 那个 我的 原装 备用",
            "很快 马上 半天 昨天 突然",
            "电池",
        ),
    ],
)
def test_a_language_without_spaces_has_themes_of_whole_words(
    language, module, sentence, before, after, word
):
    pytest.importorskip(module)
    texts = list(map(sentence.format, before.split(), after.split()))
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
    typed, plain = np.split(out.predicted[n:].to_numpy(), 2)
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


def test_a_codebook_is_the_whole_truth():
    texts = load_example()[1].text
    found = Themes(4, random_state=0).fit(texts)
    first, second, *_ = seeds = found.seeds_

    def passages(seeds):
        table = Themes(seeds=seeds).fit(texts).passages(texts)
        return {name: set(own) for name, own in table.groupby("theme").passage}

    before = {name: set(own) for name, own in found.passages(texts).groupby("theme").passage}
    assert passages(seeds) == before
    assert (
        passages({"Renamed" if n == first else n: w for n, w in seeds.items()})["Renamed"]
        == before[first]
    )
    table = pd.DataFrame(
        {"theme": ["both", "both"], "words": [", ".join(seeds[n]) for n in (first, second)]}
    )
    assert passages(table)["both"] >= before[first] | before[second]


def test_an_edited_themes_file_is_never_replaced(topics):
    topics("--save-themes themes.csv --save m")
    topics("--save-themes themes.csv")
    Path("themes.csv").write_text(
        mine := "theme,words,notes\nwaiting,queue: till,ask about seats\n"
    )
    assert "your own changes" in topics("--save-themes themes.csv", 2).err
    assert Path("themes.csv").read_text() == mine


def test_a_saved_model_takes_a_new_codebook_and_answers(topics, run):
    topics("--save m")
    Path("themes.csv").write_text("theme,words\nwaiting,queue\n")
    line = "topics cafe.csv --model m --themes themes.csv"
    run(f"{line} --ask 40 sheet.csv")
    sheet, (quick, slow) = pd.read_csv("sheet.csv"), REMARKS["queue"]
    said = [sheet.text.str.contains(remark) for remark in (quick, slow)]
    sheet["answer"] = np.select(said, ["waiting: positive", "Waiting: negative"], "none")
    sheet.to_csv("sheet.csv", index=False)
    run(f"{line} --answers sheet.csv --shares shares.csv")
    low, high = pd.read_csv("shares.csv", index_col="class").loc[
        "waiting: negative", ["low", "high"]
    ]
    assert low < cafe().text.str.contains(slow).mean() < high


def test_pros_and_cons_take_their_sides_whatever_the_stars(run):
    rows = [("The battery lasts", "The strap is short", 5), ("Screen size", "Charging time", 1)]
    pd.DataFrame(rows, columns=["pros", "cons", "stars"]).to_csv("in.csv", index=False)
    run("topics in.csv --rating-column stars --passages p.csv")
    assert (
        pd.read_csv("p.csv").drop_duplicates("passage").sentiment.tolist()
        == ["positive", "negative"] * 2
    )


def test_what_sets_an_airline_apart(data):
    tweets = read_airline_tweets(data)
    model = Themes(random_state=0).fit(tweets.text)
    apart = model.summarise(tweets.text, by=tweets.airline).standouts("airline")
    themes = apart.groupby("group").theme.agg(" ".join)
    assert re.search("delay|late", themes["Delta"]) and "cancel" in themes["Southwest"]
    assert not re.search("united|delta|southwest|jetblue|thank", " ".join(model.themes_))


def test_a_codebooks_shared_subject_marks_no_theme(data):
    """Most classes of this codebook are named "… flight", and so is most of what people write."""
    book = read_codebook(data / "codebooks" / "complaints.csv")
    tweets = read_airline_tweets(data).query("reason in @book.names")[::2]
    marked = Themes(seeds=book).fit(tweets.text).transform(tweets.text)[:, :-1] > 0.5
    truth = tweets.reason.to_numpy(object)[:, None] == np.array(book.names)
    assert 2 * (marked & truth).sum() / (marked.sum() + truth.sum()) > 0.54
    assert (marked.sum(axis=0) < 3.2 * truth.sum(axis=0)).all()  # people gave only one reason


def test_themes_and_their_sentiment_agree_with_peoples(data):
    book = read_codebook(data / "codebooks" / "restaurants.csv")
    scores = pd.DataFrame(several(book, read_restaurant_pairs(data), seed=0))
    scores = scores.query("method == 'codebook'").set_index("task").score
    assert scores["theme and sentiment"] > 0.52 and scores["several labels"] > 0.72
    assert scores.filter(like="count").between(0.7, 1.3).all()


def test_a_theme_with_a_semicolon_in_its_name_can_be_an_answer():
    themes = Themes(seeds={"till; queue": "queue", "seats": "chairs"}).fit(cafe().text)
    themes.tell({0: "till; queue: negative; seats: positive"})
    assert set(themes.passages(cafe().text[:1]).theme) >= {"till; queue", "seats"}
