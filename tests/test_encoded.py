"""Evidence beside the words: an encoder, through the whole classifier."""

import os
import zlib

import numpy as np
import pandas as pd
import pytest

from jstdci import CrossDomainClassifier, InputError, load
from jstdci.corpora import load_example

books, kitchen = load_example()
POSITIVE = {*books.text[books.label == "positive"], *kitchen.text[kitchen.label == "positive"]}


class Peeking:
    """Vectors that hide each review's true label in noise. Cyrillic letters are read as Latin."""

    def encode(self, texts):
        texts = [text.translate(FROM_CYRILLIC) for text in texts]
        noise = [np.random.default_rng(zlib.crc32(t.encode())).normal(size=6) for t in texts]
        return noise + np.outer([text in POSITIVE for text in texts], [3.5, 0, 0, 0, 0, 0])


FROM_CYRILLIC = {ord("а") + i: ord("a") + i for i in range(26)}
FROM_CYRILLIC |= {ord("А") + i: ord("A") + i for i in range(26)}
TO_CYRILLIC = {latin: cyrillic for cyrillic, latin in FROM_CYRILLIC.items()}


def fit(target=kitchen.text, encoder=None, **settings):
    clf = CrossDomainClassifier(encoder=encoder or Peeking(), random_state=0, **settings)
    return clf.fit(books.text, books.label, target)


def test_an_encoder_is_explained_and_learns_from_answers():
    clf = fit()
    clf.tell(kitchen.label[clf.ask(30)])
    why, rest = clf.explain(kitchen.text[:5]), kitchen.index.difference(clf.answers_.index)
    assert (why.term == "(encoder)").sum() == 5 and why.term.nunique() > 30
    totals = why.groupby("document").contribution.sum()
    np.testing.assert_allclose(totals, clf.decision_function(kitchen.text[:5]), atol=1e-4)
    assert clf.score(kitchen.text[rest], kitchen.label[rest]) > 0.95 < clf.estimated_accuracy().high


@pytest.mark.filterwarnings("ignore:.*lexicon")
def test_a_new_domain_that_moves_the_vectors_is_not_taken_for_a_change_of_shares():
    class Moved(Peeking):
        def encode(self, texts):
            new = np.isin(texts, kitchen.text)
            return super().encode(texts) + np.outer(new, [4, 0, 0, 0, 0, 0])

    clf = fit(encoder=Moved(), lexicon={"the": 1.0})  # so that the classes are not known as moods
    assert (clf.transduction_ == kitchen.label).mean() > 0.85


def test_an_encoder_does_not_hide_the_shares_of_a_familiar_target():
    both = pd.concat([books, kitchen]).sample(frac=1, random_state=0)
    source, rest = both[:300], both[300:]
    target = pd.concat([rest[rest.label == "positive"], rest[rest.label == "negative"][:8]])
    clf = CrossDomainClassifier(encoder=Peeking(), random_state=0)
    assert (
        clf.fit(source.text, source.label, target.text).transduction_ == target.label
    ).mean() > 0.9


def test_an_encoder_ties_two_scripts_and_its_student_learns_the_second(tmp_path):
    foreign = kitchen.text.str.translate(TO_CYRILLIC)
    clf = fit(foreign[:200], min_df=5)  # no word of a made-up script is public
    assert (clf.transduction_ == kitchen.label[:200]).mean() > 0.9
    with pytest.raises(InputError, match="holds no code"):
        clf.save(tmp_path / "model")
    clf.without_encoder().save(tmp_path / "model")
    assert load(tmp_path / "model").score(foreign[200:], kitchen.label[200:]) > 0.65


def test_an_encoder_serves_without_a_target_and_without_a_source():
    assert fit(None).score(kitchen.text, kitchen.label) > 0.93
    known, clf = kitchen.label.where(kitchen.index < 40), CrossDomainClassifier(encoder=Peeking())
    clf.fit(None, None, kitchen.text, target_labels=known)
    assert clf.score(kitchen.text[40:], kitchen.label[40:]) > 0.9


def test_an_encoder_is_refused_where_it_would_be_ignored():
    with pytest.raises(InputError, match='Only the method "auto"'):
        fit(method="dci")
    with pytest.raises(InputError, match="encode must be one of"):
        fit(encode="fast")
    with pytest.raises(InputError, match="reads raw text"):
        CrossDomainClassifier(encoder=Peeking()).fit(books.text.str.split(), books.label)


@pytest.mark.skipif(not os.environ.get("JSTDCI_REQUIRE_ENCODER"), reason="it needs the model hub")
def test_a_real_encoder_from_fit_to_a_loaded_model(tmp_path):
    short = [table[table.text.str.len() < 400] for table in (books, kitchen)]
    source, target = short
    clf = CrossDomainClassifier(encoder="intfloat/e5-small-v2", random_state=0)
    clf.fit(source.text, source.label, target.text).save(tmp_path / "model")
    assert (clf.transduction_ == target.label).mean() > 0.9
    assert (tmp_path / "model").stat().st_size < 5e6
    later = ["Five minutes in, it caught fire.", "I reach for it every single morning."]
    np.testing.assert_allclose(
        load(tmp_path / "model").predict_proba(later), clf.predict_proba(later)
    )
    assert clf.predict(later).tolist() == ["negative", "positive"]
