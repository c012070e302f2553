"""The defaults of `jstdci topics`, on real reviews."""

import pytest

from jstdci.benchmark.topics import judge_sides, lda_coherence
from jstdci.jst.quality import coherence
from jstdci.reproduce.corpora import locate, read_mds
from jstdci.text.lexicons import load_lexicon
from jstdci.text.tokens import as_documents
from jstdci.themes.explore import review_model


@pytest.fixture(scope="module")
def kitchen(data):
    reviews = read_mds(data, "kitchen")
    return reviews, review_model(reviews.text, random_state=0).fit(reviews.text)


def test_praise_and_complaints_differ_in_polarity(kitchen, data):
    reviews, jst = kitchen
    scores = judge_sides(jst, reviews, load_lexicon(locate(data, "opinion")))
    assert scores["positive_lexicon"] > 0.4 and scores["negative_lexicon"] < -0.4
    assert scores["positive_ratings"] > 0.65 and scores["negative_ratings"] < 0.35


def test_topics_are_about_as_coherent_as_those_of_lda(kitchen):
    """One seed's NPMI varies by about 0.015 for either model; the benchmark compares means."""
    pytest.importorskip("tomotopy", reason="needs the benchmark extra")
    reviews, jst = kitchen
    docs = jst.vocabulary_.encode(as_documents(reviews.text))
    assert coherence(jst, docs).mean() > lda_coherence(docs, 10, 500, seed=0) - 0.03
