"""A class counts what its user can see and edit."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from jstdci import CrossDomainClassifier, InputError, load
from jstdci.text.codebooks import Codebook

SEATS = [
    *(f"The seat back on flight {n} was broken" for n in range(6)),
    *(f"It would not recline on trip {n}" for n in range(6)),
    *(f"My seat on flight {n} was wide" for n in range(30)),
    *(f"We flew back on day {n}" for n in range(30)),
]


def fitted(book, texts=SEATS, multilabel=True):
    clf = CrossDomainClassifier(codebook=book, multilabel=multilabel, random_state=0)
    return clf.fit(target=texts)


def test_a_phrase_matches_as_a_phrase():
    clf = fitted({"recline": "reclining, seat back, upright"})
    assert np.flatnonzero(clf.transduction_).tolist() == list(range(12))
    rows = clf.words().set_index("word").rows.to_dict()
    assert rows == {"seat back": 6, "recline": 6, "upright": 0}


def test_a_phrase_stays_whole_when_classes_share_its_word():
    clf = fitted({"a": "seat back", "b": "seat width", "c": "seat pitch"})
    assert clf.transduction_.sum(axis=0).tolist()[0] == 6


@pytest.mark.parametrize("excluded", ["sluggish", "very sluggish"])
def test_an_excluded_word_counts_no_more(excluded):
    texts = ["So slow", "It lags", "It is very sluggish", *SEATS]
    book = Codebook(["speed"], [["slow", "lag"]])
    words = fitted(book, texts).words().set_index("word")
    assert words.rows["sluggish"] == 1 and not words.listed["sluggish"]
    clf = fitted(replace(book, excluded=[[excluded]]), texts)
    assert clf.transduction_[:3, 0].tolist() == [True, True, False]


def test_a_saved_model_finds_the_same_mentions(tmp_path):
    clf = fitted({"recline": "seat back", "travel": "flew"})
    clf.save(tmp_path / "model.jstdci")
    loaded = load(tmp_path / "model.jstdci")
    assert (loaded.predict(SEATS) == clf.transduction_).all()
    pd.testing.assert_frame_equal(loaded.for_batch(SEATS).words(), clf.words())
    with pytest.raises(InputError, match="for_batch"):
        loaded.words()


THINGS = ["calendar", "search box", "map", "invoice page", "chat window", "export button"]
FORMS = {
    "bug": "The {} goes blank when I open it",
    "feature": "Please add dark mode to the {}",
    "question": "Where is the {}?",
}
INTENTS = pd.DataFrame(
    [(form.format(thing), label) for label, form in FORMS.items() for thing in THINGS],
    columns=["text", "label"],
)
BOOK = Codebook(list(FORMS), [["reports a fault"], ["asks for an extension"], []])


def test_a_question_is_known_by_its_form_and_other_classes_ask_for_help():
    clf = fitted(BOOK, INTENTS.text, multilabel=False)
    assert (clf.transduction_[INTENTS.label == "question"] == "question").all()
    assert "to go on for “bug”" in clf.notes_[0]


def test_examples_teach():
    examples = [[form.format(t) for t in ("photo", "menu", "login")] for form in FORMS.values()]
    clf = fitted(replace(BOOK, examples=examples), INTENTS.text, multilabel=False)
    assert (clf.transduction_ == INTENTS.label).mean() > 0.9
    assert not any("to go on" in note for note in clf.notes_)
