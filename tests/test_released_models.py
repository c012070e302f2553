"""Models that a release saved open whole, and predict as they did.

Each folder of `models/` holds one format's files, fitted to part of the bundled example, and what
they predicted when they were saved. Never make them again: a failure here calls for a migration.
"""

import json
import re
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from jstdci import JST, Themes, load
from jstdci.core.model_file import CLASSES, FORMAT
from jstdci.estimates import unanswered
from jstdci.text import encoders

MODELS = sorted((Path(__file__).parent / "models").glob("format-*/*.jstdci"))


def made_up_vectors(encoder, texts, n_jobs):
    """What the encoder that the stored models name returns. No hub has it."""
    signs = ["great|love|good|best|well|recommend|wonder", "not|n't|never|bad|poor|waste", "!", " "]
    yield {t: np.log1p([len(re.findall(s, t.lower())) for s in signs], dtype="f4") for t in texts}


@pytest.fixture(autouse=True)
def made_up_encoder(monkeypatch):
    monkeypatch.setattr(encoders, "read_in_blocks", made_up_vectors)
    monkeypatch.delenv("JSTDCI_ENCODER_CACHE", raising=False)


def test_every_format_and_every_class_that_can_be_saved_has_a_file():
    assert {path.parent.name for path in MODELS} == {f"format-{n + 1}" for n in range(FORMAT)}
    trees = ""
    for path in MODELS:
        with ZipFile(path) as archive:
            trees += archive.read("model.json").decode()
        load(path)  # which imports the classes that it holds
    # A fitted DCI's space is in no file, because a classifier keeps only the settings of its DCI.
    ours = {tag for tag, cls in CLASSES.items() if cls.__module__.startswith("jstdci")}
    assert {tag for tag in ours if f'{{"{tag}": ' not in trees} == {"dci.Space"}


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_model_predicts_and_explains_as_it_did(path, monkeypatch):
    expected = json.loads((path.parent / "expected.json").read_bytes())
    model, texts = load(path), expected["texts"]
    probabilities = expected["probabilities"][path.stem]
    if isinstance(model, Themes) and path.parent.name == "format-2":  # it opens as its codebook
        assert set(expected["themes"]["themes"]) <= set(model.themes_)
        assert "dishwasher" in model.themes_["cleaning"] or "clean" in model.themes_["cleaning"]
        assert "cleaning" in model.passages(["Easy to clean."]).theme.tolist()
        return
    np.testing.assert_allclose(model.predict_proba(texts), probabilities, atol=1e-5)
    if isinstance(model, Themes):
        assert model.passages(texts).theme.tolist() == expected["themes"][path.stem]
        return
    if isinstance(model, JST):
        assert not model.top_words().empty
        return
    totals = model.explain(texts).groupby("document").contribution.sum()
    logits = model.decision_function(texts).reshape(len(texts), -1).max(axis=1)
    np.testing.assert_allclose(totals, logits, atol=1e-4)
    assert len(model.transduction_) == 60
    assert model.codebook or (model.pivots_ and not model.counterparts("the").empty)
    if shares := expected.get("shares", {}).get(path.stem):
        assert len(model.answers_) == 20
        _, low, high = np.transpose(shares)
        assert (model.shares().low < low + 1e-5).all() and (model.shares().high > high - 1e-5).all()
        # The recorded intervals made no allowance for an unseen mistake. All else is as it was.
        monkeypatch.setattr(unanswered, "with_unseen_mistake", lambda noise, *_: noise)
        np.testing.assert_allclose(load(path).shares()[["share", "low", "high"]], shares, atol=1e-5)


def test_a_released_sheet_is_read_and_outlives_new_rows(run):
    sheet = Path(__file__).parent / "models" / "format-2" / "sheet.csv"
    with open("kitchen.csv", "a", encoding="utf-8") as file:
        file.write("A new review of a fine pan\n")
    said = run(f"adapt books.csv kitchen.csv -o out.csv --method none --answers {sheet}").err
    assert "5 of 5 answers matched" in said and "with 90% intervals" in said
