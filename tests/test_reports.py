"""Both reports, as a browser shows them, and on awkward input."""

import base64
import os
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from sklearn.feature_extraction.text import CountVectorizer

from jstdci import JST, CrossDomainClassifier
from jstdci.display.reports import adaptation_report, topics_report
from jstdci.tables.example import load_example
from jstdci.themes.explore import explore, review_model

MARKUP = '<script>document.title=1</script><img src=x class="leak">&amp;'
LABELS = {"negative": '"><b class=leak>', "positive": "$5_$10 <i>"}
NAME = "</title><u class=leak>.csv"
BOOKS, KITCHEN = load_example()
# The markup stands inside the first sentence, so that quoted passages hold it too.
REVIEWS = MARKUP + " " + KITCHEN.text.str.replace(r"[.!?]", ",", regex=True).str[:100]


def explored(texts, n_topics=3, **params):
    jst = review_model(texts, n_topics, n_iter=50, random_state=0, **params)
    return explore(jst.fit(texts), texts)


def shown(report, folder):
    """The page as Chromium holds it once loaded."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on the PATH")
    report.save(page := folder / "report.html")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    command = [chromium, *flags, f"--user-data-dir={folder / 'profile'}", "--dump-dom"]
    done = subprocess.run([*command, page.as_uri()], capture_output=True, check=True, timeout=120)
    return BeautifulSoup(done.stdout, "html.parser")


def words_in_pictures(page):
    pictures = (base64.b64decode(img["src"].split(",")[1]) for img in page.select("img"))
    return "\n".join(text for svg in pictures for text in ElementTree.fromstring(svg).itertext())


def assert_all_is_text(page):
    assert page.title.text == f"Report on {NAME}"
    assert page.select("script, .leak, b, i, u, link, a, iframe") == []
    assert len(page.select("img")) >= 2
    assert all(tag["src"].startswith("data:image/svg+xml;") for tag in page.select("[src]"))
    assert page.select("blockquote mark")
    assert all(quote.text.startswith(MARKUP) for quote in page.select("blockquote"))
    assert all(label in words_in_pictures(page) for label in LABELS.values())


def test_the_adaptation_report_shows_markup_as_text(tmp_path):
    clf = CrossDomainClassifier(random_state=0).fit(BOOKS.text, BOOKS.label.map(LABELS), REVIEWS)
    page = shown(adaptation_report(clf, REVIEWS, NAME, KITCHEN.label.map(LABELS)), tmp_path)
    assert_all_is_text(page)
    assert all(label in page.h1.text for label in LABELS.values())


def test_the_topics_report_shows_markup_as_text(tmp_path):
    by = KITCHEN.label.map(LABELS).rename("<b class=leak>")
    page = shown(topics_report(explored(REVIEWS), by, NAME), tmp_path)
    assert_all_is_text(page)
    assert "Sentiment by <b class=leak>" in page.text


@pytest.mark.parametrize(
    "texts",
    [
        ["great pan"],
        ["pan", "lid", "", None],
        ["面白い本でした。", "つまらない本。\x00\x1b", "খুব ভালো বই।"],
        ["great " * 2000, "awful " * 2000],
    ],
    ids=["one review", "no opinions", "other scripts", "nothing to quote"],
)
@pytest.mark.filterwarnings("ignore:The default lexicon")
def test_a_corpus_with_little_to_say_gets_a_report_and_a_warning(texts):
    found = explored(texts)
    page = BeautifulSoup(topics_report(found, by=["\x00面白い"] * len(texts)).html, "html.parser")
    assert "面白い" in words_in_pictures(page)
    assert found.notes and all(note in page.text for note in found.notes)
    assert "nan" not in str(found) + page.body.text


def test_a_lexicon_in_the_wrong_language_is_reported_and_not_grown():
    texts = ["Das Messer ist sehr scharf und liegt gut in der Hand, auch nach Wochen top"] * 5
    found = explored(texts)
    assert found.model.lexicon is None and "The lexicon lists only" in found.notes[0]


def test_a_model_without_neutral_can_be_explored():
    jst = JST(2, reverse=True, n_labels=2, n_iter=25, random_state=0).fit(KITCHEN.text)
    found = explore(jst, KITCHEN.text)
    assert found.topics.documents.sum() == len(KITCHEN)
    assert found.topics.praise.iloc[0] in topics_report(found).html


def test_a_report_on_a_count_matrix_with_many_integer_classes():
    vectorizer = CountVectorizer().fit(pd.concat([BOOKS.text, KITCHEN.text]))
    source, target = (vectorizer.transform(table.text) for table in (BOOKS, KITCHEN))
    clf = CrossDomainClassifier("none", random_state=0)
    clf.fit(source, np.arange(len(BOOKS)) % 9, target, vocabulary=vectorizer.vocabulary_)
    truth = [None, 3, "unheard of"] + [None] * (len(KITCHEN) - 3)
    page = BeautifulSoup(adaptation_report(clf, target, truth=truth).html, "html.parser")
    assert "Of the 2 whose true label is known" in page.text
    assert set(page.blockquote.text.split()) <= set(vectorizer.vocabulary_)
