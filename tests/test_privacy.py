"""A saved model is the fitted one, and neither holds what could identify a text."""

import re
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from jstdci import DCI, JST, CrossDomainClassifier, Themes, load
from jstdci.adapt.methods import METHODS
from jstdci.corpora import load_example
from jstdci.jst.vocabulary import choose_vocabulary, take_census
from jstdci.text.inputs import as_documents
from jstdci.text.tokens import Tokenizer

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # of small fits

BOOKS, KITCHEN = load_example()
BOOKS = BOOKS.iloc[np.argsort(BOOKS.groupby("label").cumcount(), kind="stable")]  # by turns
LATER = [*KITCHEN.text[-25:], "Fenwick has hepatitis", ""]
SIGNATURE = "Regards,\nMargaret Bennett\n+44 161 496 0142\nmargaret@okaforlaw.example"
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"]
REPEATED = [
    *(f"{text}\n{SIGNATURE}" for text in KITCHEN.text[-6:]),
    *(f"Reminder for {day}: Fenwick has hepatitis, so call the clinic" for day in DAYS),
    *(f"{text} The surgeon saw Priya yesterday. {text}" for text in KITCHEN.text[-12:-6]),
]
SECRETS = {
    *("margaret", "bennett", "161", "496", "0142", "okaforlaw"),
    *("fenwick", "hepatitis", "hepat", "priya", "surgeon"),
}
KINDS = [*METHODS, "codebook", "sentiment", "answers", "JST", "Themes"]


def fitted(kind, n_source, target):
    """A model of each kind that can be saved."""
    if kind == "JST":
        return JST(2, n_iter=5, random_state=0).fit(target)
    if kind == "Themes":
        return Themes(40, random_state=0).fit(target)
    if kind in METHODS:
        model = CrossDomainClassifier(kind, jst=JST(2, n_iter=5), dci=DCI(20), random_state=0)
        return model.fit(BOOKS.text[:n_source], BOOKS.label[:n_source], target)
    book = "sentiment" if kind == "sentiment" else {"knives": "blade", "pans": "skillet"}
    model = CrossDomainClassifier(codebook=book, random_state=0).fit(target=target)
    return model.tell({0: "knives", len(target) - 1: "pans"}) if kind == "answers" else model


def words_in(model, folder):
    """Every run of letters or digits in the strings of a model's file."""
    model.save(folder / "model")
    with ZipFile(folder / "model") as archive:
        strings = re.findall(r'"(?:[^"\\]|\\.)*"', archive.read("model.json").decode().lower())
    return set(re.findall(r"[a-z]+|\d+", re.sub(r"\(unused \d+\)", "", " ".join(strings))))


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=4)
@given(n_source=st.integers(4, 120), n_target=st.integers(3, 120))
def test_a_saved_copy_gives_equal_probabilities_at_every_size(
    tmp_path_factory, kind, n_source, n_target
):
    path = tmp_path_factory.mktemp("saved") / "model"
    model = fitted(kind, n_source, KITCHEN.text[:n_target].tolist())
    expected = model.predict_proba(LATER)
    model.save(path)
    np.testing.assert_array_equal(load(path).predict_proba(LATER), expected)


@pytest.mark.parametrize("n_others", [10, 120])
@pytest.mark.parametrize("kind", KINDS)
def test_a_repeated_passage_is_one_witness(tmp_path, kind, n_others):
    model = fitted(kind, n_others, [*KITCHEN.text[:n_others], *REPEATED])
    assert not SECRETS & words_in(model, tmp_path)


@pytest.mark.parametrize("method", ["auto", "none", "maxent"])
def test_a_source_keeps_its_secrets_too(tmp_path, method):
    labels = [*BOOKS.label, *["negative"] * len(REPEATED)]
    model = CrossDomainClassifier(method).fit([*BOOKS.text, *REPEATED], labels)
    assert not SECRETS & words_in(model, tmp_path)


def test_the_names_of_columns_are_kept_by_the_same_rule(tmp_path):
    vectorizer = CountVectorizer()
    X = vectorizer.fit_transform([*BOOKS.text, *["Fenwick has hepatitis"] * 6])
    words = vectorizer.get_feature_names_out()
    classifier = CrossDomainClassifier("none")
    classifier.fit(X, [*BOOKS.label, *["negative"] * 6], vocabulary=words)
    for model in (classifier, JST(2, n_iter=5, vocabulary=words).fit(X)):
        assert not SECRETS & words_in(model, tmp_path)
        loaded = load(tmp_path / "model")
        np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))


def test_witnesses_are_the_same_however_a_corpus_is_parted():
    docs = as_documents([*KITCHEN.text, *REPEATED])
    parts = [take_census(docs[start::6], Tokenizer()) for start in range(6)]
    whole, summed = (
        choose_vocabulary(census, Tokenizer(), None, 10_000).terms
        for census in (take_census(docs, Tokenizer()), sum(parts[1:], parts[0]))
    )
    assert summed == whole
    assert not SECRETS & set(summed)


@pytest.mark.parametrize(
    "model",
    [
        JST(2, n_iter=5, min_df=1),
        CrossDomainClassifier(min_df=1),
        CrossDomainClassifier("maxent", min_df=1),
        CrossDomainClassifier("dci", dci=DCI(20, min_df=1)),
        CrossDomainClassifier("jst", jst=JST(2, n_iter=5, min_df=1)),
    ],
    ids=repr,
)
def test_a_given_min_df_is_honoured_in_the_file(tmp_path, model):
    texts = [*BOOKS.text[:60], "Fenwick loved it"]
    labels = [*BOOKS.label[:60], "positive"]
    model.fit(*([texts] if isinstance(model, JST) else [texts, labels, KITCHEN.text[:60]]))
    assert "fenwick" in words_in(model, tmp_path)
    loaded = load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict_proba(LATER), model.predict_proba(LATER))


@pytest.mark.parametrize("method", METHODS)
def test_a_source_with_no_word_to_keep_says_so_and_gives_the_prior(method):
    texts = ["αβγ δεζ", "ηθι κλμ", "νξο πρσ", "τυφ χψω"]
    model = CrossDomainClassifier(method, jst=JST(2, n_iter=3))
    with pytest.warns(UserWarning, match="give min_df=1"):
        model.fit(texts, [0, 0, 1, 1], texts)
    np.testing.assert_allclose(model.predict_proba(texts), 0.5, atol=0.01)


def test_a_handful_of_texts_still_makes_a_useful_file(tmp_path):
    texts = ["Refund my payment", "Wrong invoice", "The parcel is late", "No delivery yet"]
    model = CrossDomainClassifier().fit(texts, ["billing", "billing", "shipping", "shipping"])
    model.save(tmp_path / "model")
    later = ["An invoice and a refund", "Late delivery"]
    assert load(tmp_path / "model").predict(later).tolist() == ["billing", "shipping"]
