"""Properties of the tokeniser that hold for any text."""

import pickle
import unicodedata
from functools import partial
from itertools import pairwise, product
from unittest.mock import patch

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jstdci import CrossDomainClassifier, Tokenizer
from jstdci.adapt.fitting import UNHEARD
from jstdci.corpora import load_example
from jstdci.text.documents import batches
from jstdci.text.domains import split_domains
from jstdci.text.inputs import as_documents
from jstdci.text.languages import tokenizer_for
from jstdci.text.lexicons import load_lexicon
from jstdci.text.spelling import typed_spans, typed_words, unusual
from jstdci.text.words import split_texts, split_words, word_spans

# Random characters seldom make words, so much of the text is from an alphabet of hard cases.
HARD = "abAB12 .,'’`-_\t\n\u00a0\u200déßİΣςέখুব়面白ー本ﾞก👎"
TEXTS = st.text(HARD, max_size=40) | st.text(max_size=40)
TOKENIZERS = st.builds(
    Tokenizer,
    stem=st.sampled_from([None, "porter", "greek"]),
    stop_words=st.sampled_from([None, "english"]),
    letters_only=st.booleans(),
    punctuation=st.booleans(),
    mark_negation=st.booleans(),
    keep_negators=st.booleans(),
)


def spanned(text):
    return [word for _, _, word in word_spans(text)]


def terms(tokenizer, texts):
    docs = tokenizer.apply(as_documents(texts))
    return [docs.tokens(d) for d in range(len(docs))]


@given(st.text("abZ09 .,'`-_!\n", max_size=60) | st.text(st.characters(codec="ascii")))
def test_the_fast_path_for_ascii_follows_the_general_rule(text):
    assert split_words(text) == spanned(text)


# A page of text is cut piece by piece, and more than that all at once.
BOTH_WAYS = pytest.mark.parametrize("page", [0, 10**9])


@BOTH_WAYS
@given(texts=st.lists(TEXTS, min_size=1, max_size=5))
def test_a_corpus_is_split_as_each_text_would_be(page, texts):
    with patch("jstdci.text.words.PAGE", page):
        docs = split_texts(texts)
    assert [docs.tokens(d) for d in range(len(docs))] == list(map(spanned, texts))


@given(TEXTS)
def test_spans_are_in_order_and_within_the_text(text):
    edges = [0, *(edge for start, stop, _ in word_spans(text) for edge in (start, stop)), len(text)]
    assert all(a <= b for a, b in pairwise(edges))


@given(st.text("aeé' ’ñüÅέΐখোব한がパ", max_size=30))
def test_composition_and_curly_apostrophes_change_no_word(text):
    expected = split_words(unicodedata.normalize("NFC", text))
    assert split_words(unicodedata.normalize("NFD", text)) == expected
    assert split_words(text.replace("’", "'")) == expected


@given(TOKENIZERS, st.lists(TEXTS.map("not {} never".format) | TEXTS, min_size=1, max_size=4))
def test_terms_do_not_depend_on_the_batch_and_are_never_empty(tokenizer, texts):
    together = terms(tokenizer, texts)
    assert together == [terms(tokenizer, [text])[0] for text in texts]
    assert all(all(document) for document in together)


def test_greek_and_bengali_stay_whole_at_length():
    for sentence in ("το βιβλίο είναι υπέροχο", "বইটি খুব ভালো লেগেছে"):
        assert terms(Tokenizer(), [f"{sentence} " * 5000]) == [sentence.split() * 5000]


# Pieces from which everyday text is made, and the ways in which they go wrong.
FRAGMENTS = """good not Sooo xD top notch but can't be better :) :-( <3 ^_^ <br> <b> </b> < > &amp;
&#39; &#10; &lt;p&gt; # #NotGood http://a.b/c www. - -- — … . , ! ' 10 x İ ß é Ά جَ 面白い 👍🏽"""
TYPED = st.lists(st.sampled_from([*FRAGMENTS.split(), " ", " ", " ", "\n", "\u00a0"]), max_size=12)
EVERYDAY = st.sampled_from(
    [
        Tokenizer.everyday().fitted(as_documents([""]), ["top notch", "goo*"]),
        *map(tokenizer_for, ["en", "fr", "tr", "ja", "zh"]),
    ]
)


@BOTH_WAYS
@given(
    tokenizer=EVERYDAY | TOKENIZERS,
    texts=st.lists(TYPED.map("".join) | TYPED.map(" ".join) | TEXTS, min_size=1),
)
def test_a_corpus_has_the_terms_that_each_text_shows_in_place(page, tokenizer, texts):
    with patch("jstdci.text.words.PAGE", page):
        together = terms(tokenizer, texts)
    for text, found in zip(texts, together, strict=True):
        spans = tokenizer.spans(text)
        assert found == [term for _, _, term in spans]
        edges = [0, *(edge for start, stop, _ in spans for edge in (start, stop)), len(text)]
        assert edges == sorted(edges)


@given(st.text("abxXDTPé ß0:;=()<>3^_-'/|*.,!?", max_size=12))
def test_the_short_cuts_of_the_everyday_rules_follow_the_general_rule(piece):
    assert typed_words(piece) == [word for _, _, word in typed_spans(piece)]


@pytest.mark.parametrize("language", [None, "fr", "tr"])
def test_every_short_piece_of_ascii_is_cut_by_the_general_rule(language):
    signs = "aIxDT3 :;=()<>^_-'`/|.,!\x1c"
    pieces = ["".join(piece) for n in (1, 2, 3) for piece in product(signs, repeat=n)]
    docs = split_texts(pieces, lambda piece: typed_words(piece, language), unusual(language))
    for d, piece in enumerate(pieces):
        assert docs.tokens(d) == [word for _, _, word in typed_spans(piece, language)], piece


@pytest.mark.parametrize(
    "dtype", ["string[pyarrow]", pd.ArrowDtype(pa.string()), pd.ArrowDtype(pa.large_string())]
)
def test_a_column_in_arrow_reads_as_a_list_does_and_is_not_copied(dtype):
    texts = ["skipped", "Good pan", None, "", "Schön :)", "Good pan"]
    column = pd.concat([pd.Series(texts[:3], dtype=dtype), pd.Series(texts[3:], dtype=dtype)])
    ours, plain = as_documents(column[1:]), as_documents(texts[1:])
    assert not isinstance(ours.words, list)
    assert ours.texts == plain.texts and ours.sample(10).texts == plain.sample(10).texts
    assert ours.ids[0] == ours.ids[2] != ours.ids[1]
    assert pickle.loads(pickle.dumps(ours)).texts == plain.texts
    assert as_documents(column[2:3]).texts == [""]


def test_a_number_among_texts_is_text():
    assert as_documents(["Good pan", 5, 2.5, None]).texts == ["Good pan", "5", "2.5", ""]


def test_a_lexicons_entries_count_or_are_named(caplog):
    books, kitchen = load_example()

    def fitted(lexicon):
        model = CrossDomainClassifier(lexicon=lexicon, random_state=0)
        return model.fit(books.text, books.label, kitchen.text)

    with caplog.at_level("INFO"):
        model = fitted(load_lexicon() | {"top notch": 3, "flims*": -3, "🦄": 3, "$$$": 2})
    assert "do not count" in caplog.text and UNHEARD not in model.notes_
    phrase, wildcard, emoji, nothing = model.decision_function(["top notch", "flimsiest", "🦄", ""])
    assert wildcard < nothing < min(phrase, emoji)
    assert UNHEARD in fitted({"the": 1, "🦄": 3}).notes_


def test_a_corpus_in_batches_has_the_same_counts(monkeypatch):
    books, kitchen = load_example()
    domains, _ = split_domains(books.text[::10], books.label[::10], ["", *kitchen.text[::10]])
    whole = domains.count(Tokenizer.everyday())
    monkeypatch.setattr("jstdci.text.domains.batches", partial(batches, size=7))
    parts = domains.count(Tokenizer.everyday())
    assert parts.terms.names == whole.terms.names
    assert (parts.source != whole.source).nnz == (parts.target != whole.target).nnz == 0
