"""The estimators among scikit-learn's own tools."""

import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from jstdci import CrossDomainClassifier, InputError, Themes, load
from jstdci.corpora import load_example

BOOKS, KITCHEN = load_example()


@pytest.fixture(scope="module")
def untargeted():
    return CrossDomainClassifier("none").fit(BOOKS.text, BOOKS.label)


def test_every_state_of_a_model_can_be_listed_and_displayed(untargeted, tmp_path):
    themes = Themes(2).fit(KITCHEN.text)
    themes.save(tmp_path / "m")
    for model in (CrossDomainClassifier(), untargeted, Themes(), themes, load(tmp_path / "m")):
        assert "fit" in dir(model)
        assert type(model).__name__ in model._repr_mimebundle_()["text/html"]


@pytest.mark.parametrize("scoring", [None, "accuracy", "f1_macro", "roc_auc"])
@pytest.mark.parametrize("labels", [BOOKS.label, (BOOKS.label == "positive") * 1])
def test_a_blank_text_does_not_spoil_cross_validation(scoring, labels):
    gapped = BOOKS.text.mask(BOOKS.index == 3).mask(BOOKS.index == 200, " ")
    model = CrossDomainClassifier("none", random_state=0)
    scores = cross_val_score(model, gapped, labels, scoring=scoring, cv=3, error_score="raise")
    assert (scores > 0.55).all()


def test_a_blank_text_still_reads_as_no_label(untargeted):
    labels = untargeted.predict(["A wonderful book", ""])
    assert labels[1] is None and labels.tolist() == list(labels) == ["positive", None]
    assert pd.DataFrame({"label": labels}).label.isna().tolist() == [False, True]


def test_score_takes_several_labels_in_every_form_that_fit_does():
    table = pd.get_dummies(BOOKS.label).assign(people=BOOKS.text.str.contains("character"))
    lists = [table.columns[row].tolist() for row in table.to_numpy()]
    model = CrossDomainClassifier(multilabel=True, random_state=0).fit(BOOKS.text[::2], lists[::2])
    ordered = table[model.classes_].to_numpy()
    expected = (model.predict(BOOKS.text) == ordered).all(axis=1).mean()
    assert 0.3 < expected < 1
    for y in (lists, list(map("; ".join, lists)), table, ordered * 1, csr_array(ordered)):
        assert model.score(BOOKS.text, y) == pytest.approx(expected)
    with pytest.raises(InputError, match="3 classes, but y has 2"):
        model.score(BOOKS.text, ordered[:, :2])


def test_a_clone_of_themes_keeps_its_classifier(untargeted):
    themes = clone(Themes(2, classifier=untargeted)).fit(KITCHEN.text)
    assert themes.predict(KITCHEN.text).tolist() == untargeted.predict(KITCHEN.text).tolist()


def test_fit_transform_passes_its_parameters_on():
    first = next(iter(Themes(2).fit(KITCHEN.text).themes_))
    pipeline = make_pipeline(Themes(2))
    pipeline.fit_transform(KITCHEN.text, themes__groups=[first])
    assert first not in pipeline[0].themes_
