"""A saved model is the same model, and a bad file is refused."""

import json
import pickle
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from jstdci import DCI, JST, CrossDomainClassifier, InputError, Tokenizer, load
from jstdci.adapt.methods import METHODS
from jstdci.core import model_file
from jstdci.core.model_file import read_model, save_model, saved_as
from jstdci.corpora import load_example

BOOKS, KITCHEN = load_example()
LATER = [*KITCHEN.text[-20:], "", "zzz unseen", "Ελληνικά 😀"]


@saved_as("test-box")
class Box(BaseEstimator):
    def fit(self, value):
        self.value_ = value
        return self


def round_trip(value, folder):
    save_model(Box().fit(value), folder / "box.jstdci")
    return read_model(folder / "box.jstdci").value_


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.jstdci"
    CrossDomainClassifier(random_state=0).fit(BOOKS.text, BOOKS.label, target=KITCHEN.text).save(
        path
    )
    return path


atoms = st.none() | st.booleans() | st.integers() | st.floats() | st.text()
trees = st.recursive(
    atoms,
    lambda inner: (
        st.lists(inner)
        | st.tuples(inner, inner)
        | st.dictionaries(st.integers() | st.text(), inner)
    ),
    max_leaves=10,
)


@given(trees)
def test_any_plain_value_round_trips(tmp_path_factory, value):
    assert repr(round_trip(value, tmp_path_factory.getbasetemp())) == repr(value)


@given(
    arrays.arrays(st.sampled_from(["?", "i4", "u8", "f4", "f8"]), arrays.array_shapes(min_side=0))
)
def test_any_array_round_trips(tmp_path_factory, array):
    np.testing.assert_array_equal(
        round_trip(array, tmp_path_factory.getbasetemp()), array, strict=True
    )


def test_other_values_round_trip(tmp_path):
    given = [
        sparse.csc_array(np.eye(2, 3)),
        np.random.RandomState(3),
        np.array(["a", "bc"]),
        Path("a.tff"),
        {"a"},
    ]
    matrix, generator, strings, *others = round_trip(given, tmp_path)
    assert matrix.format == "csc" and (matrix != given[0]).nnz == 0
    assert generator.rand() == given[1].rand()
    np.testing.assert_array_equal(strings, given[2], strict=True)
    assert others == given[3:]
    with pytest.raises(InputError, match="cannot hold a function"):
        round_trip(round_trip, tmp_path)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_predicts_the_same_after_loading(tmp_path, method):
    model = CrossDomainClassifier(
        method, jst=JST(2, n_iter=20), dci=DCI(n_pivots=30), random_state=0
    )
    model.fit(BOOKS.text, BOOKS.label == "positive", target=KITCHEN.text[:-20]).save(tmp_path / "m")
    loaded = load(tmp_path / "m")
    np.testing.assert_array_equal(loaded.predict_proba(LATER), model.predict_proba(LATER))
    np.testing.assert_array_equal(loaded.predict(LATER), model.predict(LATER), strict=True)
    assert loaded.explain(LATER).equals(model.explain(LATER))
    assert repr(loaded) == repr(model)


def test_jst_needs_no_lexicon_file_after_loading(tmp_path):
    (lexicon := tmp_path / "words.csv").write_text("great,positive\nleaks,negative\n")
    tokenizer = Tokenizer(stem="porter", stop_words=["the"], mark_negation=True)
    model = JST(2, n_iter=20, lexicon=lexicon, tokenizer=tokenizer, random_state=0).fit(
        KITCHEN.text
    )
    model.save(tmp_path / "m")
    lexicon.unlink()
    loaded = load(tmp_path / "m")
    np.testing.assert_array_equal(loaded.transform(LATER), model.transform(LATER))
    assert loaded.top_words().equals(model.top_words())


@given(st.lists(st.text() | st.sampled_from(LATER), min_size=1, max_size=5))
def test_a_prediction_is_the_same_alone_and_in_any_batch(saved, texts):
    model = load(saved)
    alone = np.vstack([model.predict_proba([text]) for text in texts])
    np.testing.assert_allclose(model.predict_proba(texts), alone, rtol=0, atol=1e-12)


def test_the_file_holds_no_pickle_and_no_document(saved, tmp_path):
    with ZipFile(saved) as archive:
        contents = archive.read("model.json").decode()
        for name in set(archive.namelist()) - {"model.json"}:
            assert np.load(BytesIO(archive.read(name)), allow_pickle=False).dtype.kind in "biuf"
    assert not any(text.lower() in contents.lower() for text in [*BOOKS.text, *KITCHEN.text])
    load(saved).save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == saved.read_bytes()


@given(st.data())
def test_a_cut_or_damaged_file_is_refused(saved, data):
    content = bytearray(saved.read_bytes())
    if data.draw(st.booleans()):
        del content[data.draw(st.integers(0, len(content) - 1)) :]
    else:
        content[data.draw(st.integers(100, 1000))] ^= 0xFF
    saved.with_name("damaged").write_bytes(content)
    with pytest.raises(InputError, match="cut short, damaged"):
        load(saved.with_name("damaged"))


def test_foreign_newer_and_oversized_files_are_refused(saved, tmp_path, monkeypatch):
    (path := tmp_path / "m").write_bytes(pickle.dumps({"a": 1}))
    with pytest.raises(InputError, match="not a jstdci model"):
        load(path)
    for contents, cause in [
        ({"format": 99}, "has format 99"),
        ({"format": 1, "model": 3}, "holds no"),
    ]:
        with ZipFile(path, "w") as archive:
            archive.writestr("model.json", json.dumps(contents))
        with pytest.raises(InputError, match=cause):
            load(path)
    monkeypatch.setattr(model_file, "MAX_MODEL_JSON_BYTES", 500)
    with pytest.raises(InputError, match="the limit for its JSON part is 500"):
        load(saved)
    monkeypatch.setattr(model_file, "MAX_MODEL_BYTES", 1000)
    with pytest.raises(InputError, match="the limit for a model is 1,000"):
        load(saved)


def test_a_failed_save_leaves_the_earlier_model(saved, tmp_path, full_disk):
    model = load(saved)
    (path := tmp_path / "m").write_text("earlier")
    with pytest.raises(InputError, match="Cannot write"), full_disk():
        model.save(path)
    with pytest.raises(NotFittedError):
        CrossDomainClassifier().save(path)
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]
