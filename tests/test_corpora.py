"""The readers and the suites, on the real corpora."""

from functools import cache

import numpy as np
import pytest

from jstdci import corpora
from jstdci.reproduce.suites import SUITES
from jstdci.text.dictionaries import load_dictionary, translate
from jstdci.text.inputs import as_documents
from jstdci.text.lexicons import load_lexicon, match_lexicon
from jstdci.text.tokens import Tokenizer


@pytest.fixture(scope="module", autouse=True)
def read_newsgroups_once():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(corpora, "read_newsgroups", cache(corpora.read_newsgroups))
        yield


@pytest.mark.parametrize(
    ("reader", "arguments", "size"),
    [
        *[(corpora.read_mds, [domain], 2000) for domain in corpora.MDS_DOMAINS],
        *[(corpora.read_uci, [domain], 1000) for domain in corpora.UCI_DOMAINS],
        (corpora.read_mds_counts, ["kitchen"], 2000),
        (corpora.read_movies, [], 2000),
        (corpora.read_webis, ["de", "dvd", "test"], 2000),
        (corpora.read_webis, ["jp", "books", "test"], 2000),
    ],
)
def test_sentiment_corpora_are_whole_even_and_shuffled(data, reader, arguments, size):
    table = reader(data, *arguments)
    assert table.label.value_counts().to_dict() == {"positive": size // 2, "negative": size // 2}
    assert table.text.map(len).min() > 0
    assert 0.4 < (table.label[: size // 2] == "positive").mean() < 0.6


def test_no_field_gives_away_the_label(data):
    assert not corpora.read_mds(data, "books").text.str.contains("<rating>|<review_text>").any()
    assert not any("#label#" in counts for counts in corpora.read_mds_counts(data, "kitchen").text)

    posts = corpora.read_newsgroups(data, 0)
    assert len(posts) == 18_846 and posts.label.nunique() == 20
    headers = posts.text.str.partition("\n\n")[0]
    assert not headers.str.contains(r"(?m)^(?:Newsgroups|Xref|Followup-To):").any()


@pytest.mark.parametrize(
    ("suite", "n_problems", "first_source", "first_target", "n_classes"),
    [
        ("mds", 12, 2000, 2000, 2),
        ("mds-skewed", 24, 2000, 1200, 2),
        ("20news", 6, 3933, 4910, 2),
        ("20news-skewed", 12, 3933, 1800, 2),
        ("other-lengths", 18, 1000, 2000, 2),
        ("reuters", 3, 1016, 1043, 2),
        ("webis", 3, 2000, 2000, 2),
        ("uci", 6, 1000, 1000, 2),
        ("20news-four", 2, 7769, 8306, 4),
        ("in-domain", 8, 1000, 1000, 2),
        ("small-source", 12, 200, 2000, 2),
        ("several-sources", 4, 6000, 2000, 2),
        ("japanese", 1, 2000, 2000, 2),
    ],
)
def test_suites(data, suite, n_problems, first_source, first_target, n_classes):
    problems = list(SUITES[suite](data, 0))
    assert len(problems) == len({problem.name for problem in problems}) == n_problems
    assert (len(problems[0].source), len(problems[0].target)) == (first_source, first_target)
    for problem in problems:
        assert problem.source.label.nunique() == n_classes
        assert set(problem.source.label) == set(problem.target.label)


def test_a_seed_draws_another_skewed_sample(data):
    first, again, other = (next(SUITES["mds-skewed"](data, seed)).target for seed in (0, 0, 1))
    assert first.label.value_counts().to_dict() == {"positive": 1000, "negative": 200}
    assert first.equals(again) and set(first.text) != set(other.text)


@pytest.mark.parametrize("name", ["mpqa", "opinion"])
def test_real_lexicons_match_stemmed_text(data, name):
    lexicon = load_lexicon(corpora.locate(data, name))
    assert 6500 < len(lexicon) < 7000
    valences = match_lexicon(lexicon, ["excel", "disappoint", "kettl"], Tokenizer.jst_paper())
    np.testing.assert_equal(valences, [1, -1, np.nan])


def test_the_real_dictionary_translates(data):
    dictionary = load_dictionary(corpora.locate(data, "en-de"))
    translated = Tokenizer().split(translate(as_documents(["Not good, source!"]), dictionary))
    assert translated.tokens(0) == ["nicht", "gut", ",", "quelle", "!"]
