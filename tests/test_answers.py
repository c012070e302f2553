"""Asking, telling and estimating, as a program would use them."""

import pickle
from copy import copy

import numpy as np
import pandas as pd
import pytest

from jstdci import CrossDomainClassifier, InputError, load
from jstdci.corpora import load_example

books, kitchen = load_example()
truth = kitchen.label


@pytest.fixture(scope="module")
def fitted():
    return CrossDomainClassifier(random_state=0).fit(books.text, books.label, kitchen.text)


@pytest.fixture
def clf(fitted):
    return copy(fitted)


def test_without_answers_there_is_no_interval(clf):
    shares = clf.shares()
    assert list(shares) == ["class", "share", "low", "high"]
    assert shares[["low", "high"]].isna().all(axis=None) and np.isnan(clf.estimated_accuracy().low)
    np.testing.assert_allclose(shares.share, clf.target_ratio_, atol=1e-6)


def test_every_row_is_asked_once_and_then_the_shares_are_exact(clf):
    asked = []
    while len(rows := clf.ask(100)):
        asked += rows.tolist()
        clf.tell(truth[rows])
    assert sorted(asked) == list(range(len(truth))) and (clf.transduction_ == truth).all()
    exact = truth.value_counts(normalize=True).sort_index().to_numpy()
    np.testing.assert_allclose(clf.shares()[["share", "low", "high"]].T, [exact] * 3)


def test_answers_add_up_in_any_order_and_can_be_taken_back(fitted):
    together, apart = (
        copy(fitted).tell(truth[:30]),
        copy(fitted).tell(truth[15:30]).tell(truth[:15]),
    )
    np.testing.assert_allclose(together.transduction_proba_, apart.transduction_proba_)
    apart.tell(dict.fromkeys(range(30)))
    np.testing.assert_array_equal(apart.transduction_proba_, fitted.transduction_proba_)
    assert not set(apart.ask(500)) & set(range(30))  # skipped rows are not asked again


def test_target_labels_are_answers(clf):
    known = truth.where(truth.index < 30)
    at_once = CrossDomainClassifier(random_state=0)
    at_once.fit(books.text, books.label, kitchen.text, target_labels=known)
    pd.testing.assert_frame_equal(at_once.shares(), copy(clf).tell(truth[:30]).shares())
    assert at_once.shares().low.isna().all()
    at_once.fit(books.text, books.label, kitchen.text, target_labels=known, random_sample=True)
    pd.testing.assert_frame_equal(
        at_once.shares(), clf.tell(truth[:30], random_sample=True).shares()
    )
    assert at_once.shares().low.notna().all()


def test_an_answer_may_name_a_new_class_which_then_spreads(clf):
    coffee = kitchen.text.str.contains("coffee")
    clf.tell(truth.mask(coffee, "coffee")[:150])
    assert clf.classes_.tolist() == ["coffee", "negative", "positive"]
    chances = clf.predict_proba(kitchen.text[150:])[:, 0]
    assert chances[coffee[150:]].mean() > 3 * chances[~coffee[150:]].mean()
    assert "coffee" in clf.explain(["fine coffee"], label="coffee").term.tolist()


def test_answers_and_intervals_survive_saving_and_pickling(clf, tmp_path):
    clf.tell(truth[clf.ask(30)]).save(tmp_path / "model")
    for again in (load(tmp_path / "model"), pickle.loads(pickle.dumps(clf))):
        pd.testing.assert_frame_equal(again.answers_, clf.answers_)
        pd.testing.assert_frame_equal(again.shares(), clf.shares())
        assert again.estimated_accuracy()[:3] == clf.estimated_accuracy()[:3]
        assert len(again.tell(truth[again.ask(10)]).answers_) == 40


def test_rows_that_the_user_picked_teach_but_do_not_measure(clf):
    clf.tell(truth[clf.ask(40)])
    before = clf.estimated_accuracy()
    wrong = np.flatnonzero(clf.transduction_ != truth)
    assert clf.tell(truth[wrong]).estimated_accuracy().mean > before.mean - 0.03


def test_answers_alone_are_enough():
    known = truth.where(truth.index < 150)
    clf = CrossDomainClassifier(random_state=0).fit(None, None, kitchen.text, target_labels=known)
    assert (clf.transduction_ == truth)[150:].mean() > 0.75


def test_groups_add_up_to_the_whole(clf):
    clf.tell(truth[clf.ask(40)])
    by = pd.Series(np.where(kitchen.text.str.contains("!"), "loud", None), name="tone")
    table = clf.shares(by)
    assert table.tone.unique().tolist() == ["loud", "(missing)"]
    assert ((table.low <= table.share) & (table.share <= table.high)).all()
    sizes = [by.notna().mean(), by.isna().mean()]
    assert abs(table.share[::2] @ sizes - clf.shares().share[0]) < 0.03


@pytest.mark.parametrize(
    ("answers", "message"),
    [({-1: "negative"}, "not a position"), (["negative"], "a mapping"), ({0: 1}, "not a class")],
)
def test_bad_answers_change_nothing(clf, answers, message):
    with pytest.raises(InputError, match=message):
        clf.tell(answers)
    assert clf.answers_.empty
