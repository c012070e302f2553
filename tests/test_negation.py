"""A negated word counts for its subject, and not for a verdict that it denies."""

import numpy as np
import pytest

from jstdci import CrossDomainClassifier, Themes, load
from jstdci.corpora import load_example

REVIEWS = list(load_example()[1].text)
BOOK = {
    "praise": "good, fun, happy",
    "complaint": "bad, broken, unhappy",
    "wifi": "internet, signal",
    "other": "",
}
RIGHT = {
    "I am not happy": "complaint",
    "It wasn't any good": "complaint",
    "Never much fun": "complaint",
    "Not great": "complaint",
    "Not bad at all": "praise",
    "Very happy": "praise",
    "It came broken": "complaint",
    "There is no wifi": "wifi",
}


def fitted(book, texts, **settings):
    model = CrossDomainClassifier(codebook=book, random_state=0, **settings)
    return model.fit(target=texts)


@pytest.mark.parametrize("others", [[], REVIEWS], ids=["alone", "among reviews"])
def test_one_label(others, tmp_path):
    model = fitted(BOOK, [*RIGHT, *others])
    assert list(model.transduction_[: len(RIGHT)]) == list(RIGHT.values())
    model.save(tmp_path / "model.jstdci")
    assert list(load(tmp_path / "model.jstdci").predict(list(RIGHT))) == list(RIGHT.values())


def test_several_labels():
    model = fitted(BOOK, [*RIGHT, *REVIEWS], multilabel=True)
    found = [list(model.classes_[np.flatnonzero(row)]) for row in model.predict(list(RIGHT))]
    assert found == [[label] for label in RIGHT.values()]


def test_themes():
    texts = ["I am not happy", "Very happy", "There is no wifi"]
    seeds = {name: BOOK[name] for name in ("praise", "complaint", "wifi")}
    passages = Themes(seeds=seeds, random_state=0).fit(texts * 5 + REVIEWS).passages(texts)
    assert passages.theme.tolist() == ["complaint", "praise", "wifi"]


@pytest.mark.parametrize(
    ("book", "text", "right"),
    [
        ({"praise": "good, fun, happy", "other": ""}, "Not happy", "other"),
        ({"damaged": "broken, cracked", "other": ""}, "Not broken", "other"),
        ({"clean": "spotless, tidy", "dirty": "filthy, dusty"}, "Not clean", "dirty"),
        ({"praise": "good, no ads", "complaint": "bad, ads"}, "No ads", "praise"),
        ({"praise": "good, works", "complaint": "bad, slow"}, "It never works", "complaint"),
        ({"staff": "friendly, helpful, polite", "other": ""}, "Not friendly", "staff"),
        ({"comfort": "comfortable, cosy", "other": ""}, "Not comfortable", "comfort"),
        ({"billing": "refund, charge", "other": ""}, "Still no refund", "billing"),
        ({"refund": "money back", "other": ""}, "Still no refund", "refund"),
        ({"cancellation": "cancel", "other": ""}, "I cannot cancel", "cancellation"),
        ({"praise": "good, happy", "complaint": "bad, refund"}, "No refund", "complaint"),
    ],
)
def test_other_codebooks(book, text, right):
    assert fitted(book, [text, *REVIEWS]).transduction_[0] == right
