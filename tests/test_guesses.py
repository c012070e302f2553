"""Another labeller's guesses, from Python, the command line and Dask."""

import numpy as np
import pandas as pd
import pytest

import jstdci
from jstdci import CrossDomainClassifier
from jstdci.core.checks import InputError
from jstdci.corpora import load_example

KITCHEN = load_example()[1]
TEXTS = KITCHEN.text
TRUTH = KITCHEN.label
OPPOSITE = TRUTH.map({"positive": "negative", "negative": "positive"})
LUCK = np.random.default_rng(0).random((2, len(TRUTH)))
GOOD = TRUTH.where(LUCK[0] < 0.9, OPPOSITE).rename("good")
COIN = TRUTH.where(LUCK[1] < 0.5, OPPOSITE).rename("coin")


def fitted(guesses, **settings):
    return CrossDomainClassifier(random_state=0, **settings).fit(target=TEXTS, guesses=guesses)


def checked(guesses, n=80):
    clf = fitted(guesses)
    return clf.tell(TRUTH.iloc[clf.ask(n)])


def test_guesses_are_unchecked_until_answers_measure_them():
    assert fitted(GOOD).shares().low.isna().all()
    clf = checked(GOOD)
    accuracy = clf.estimated_accuracy(of="guesses")
    assert accuracy.low < (GOOD == TRUTH).mean() < accuracy.high < accuracy.low + 0.2
    assert (clf.transduction_ == TRUTH).mean() > (GOOD == TRUTH).mean()
    assert clf.accuracy_by_class(of="good").notna().all(axis=None)


def test_a_useless_column_is_found_out_and_teaches_nothing():
    both = checked({"good": GOOD, "coin": COIN})
    assert both.compare_guesses().better.tolist() == ["good"]
    assert both.score(TEXTS, TRUTH) > checked(GOOD).score(TEXTS, TRUTH) - 0.03


@pytest.mark.parametrize("seed", range(3))
def test_a_column_on_the_wrong_rows_changes_no_label(seed):
    misplaced = {"llm": np.random.default_rng(seed).permutation(GOOD)}
    without = fitted(None, codebook="sentiment")
    clf = fitted(misplaced, codebook="sentiment")
    np.testing.assert_allclose(clf.transduction_proba_, without.transduction_proba_, atol=1e-5)
    assert any("'llm'" in note and "right rows" in note for note in clf.notes_)
    beside_good = fitted(misplaced | {"good": GOOD})
    np.testing.assert_array_equal(beside_good.transduction_, fitted(GOOD).transduction_)


def test_a_saved_model_keeps_its_labels_and_its_trust(tmp_path):
    clf = checked({"good": GOOD, "coin": COIN})
    clf.save(tmp_path / "model")
    loaded = jstdci.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict(TEXTS), clf.predict(TEXTS))
    pd.testing.assert_frame_equal(loaded.compare_guesses(), clf.compare_guesses())
    later = loaded.for_batch(TEXTS, {"coin": COIN, "good": GOOD})
    same = clf.for_batch(TEXTS, {"good": GOOD, "coin": COIN})
    np.testing.assert_allclose(later.transduction_proba_, same.transduction_proba_, atol=1e-5)


def test_answers_may_bring_a_class_that_no_guess_names():
    truth = TRUTH.mask(TEXTS.str.contains("coffee"), "coffee")
    clf = fitted(GOOD)
    clf.tell(truth.iloc[clf.ask(100)], new_classes=["coffee"])
    coffee = clf.shares().set_index("class").loc["coffee"]
    assert coffee.low < (truth == "coffee").mean() < coffee.high
    assert clf.accuracy_by_class(of="guesses").set_index("class").recall["coffee"] == 0


def test_several_labels_a_row(run):
    has = pd.DataFrame({word: TEXTS.str.contains(word) for word in ("clean", "coffee", "price")})
    noisy = has ^ (np.random.default_rng(0).random(has.shape) < 0.04)
    truth, guesses = (
        table.apply(lambda row: "; ".join(row.index[row]) or "none", axis=1)
        for table in (has, noisy)
    )
    clf = fitted(guesses, multilabel=True)
    clf.tell(truth.iloc[clf.ask(80)])
    accuracy = clf.estimated_accuracy(of="guesses")
    assert accuracy.low < (guesses == truth).mean() < accuracy.high
    assert (clf.transduction_ == has).mean(axis=None) > (noisy == has).mean(axis=None)

    KITCHEN[["text"]].assign(llm=guesses).to_csv("new.csv", index=False)
    run("adapt new.csv --guess-column llm --multilabel -o out.csv")
    assert (pd.read_csv("out.csv").predicted.fillna("none") == truth).mean() > 0.85


def test_a_large_file_with_a_few_guesses(run, monkeypatch):
    monkeypatch.setattr("jstdci.jobs.routine.FIT_ROWS", 400)
    table = pd.concat([KITCHEN.assign(llm=GOOD)] * 10, ignore_index=True)
    table.loc[200:, "llm"] = None
    table.loc[table.index[-30:], "llm"] = "I cannot say."
    table.text += " #" + table.index.astype(str)
    table[["text", "llm"]].to_csv("big.csv", index=False)
    line = "adapt big.csv --guess-column llm -o out.csv"
    said = run(f"{line} --ask 80 sheet.csv").err
    assert said.count("not understood") == 1 and "30 of the 230 guesses" in said

    sheet = pd.read_csv("sheet.csv")
    assert "llm" not in sheet and (sheet.row <= 200).sum() >= 15
    sheet.assign(answer=table.label[sheet.row - 1].to_numpy()).to_csv("sheet.csv", index=False)
    run(f"{line} --answers sheet.csv --accuracy accuracy.csv")
    assert pd.read_csv("accuracy.csv").precision_low.notna().all()
    assert (pd.read_csv("out.csv").predicted == table.label).mean() > 0.75


def test_a_dask_data_frame_gets_the_labels_of_a_batch():
    dd = pytest.importorskip("dask.dataframe")
    from jstdci.cluster.scoring import predict_partitions

    clf = checked(GOOD)
    gappy = GOOD.where(GOOD.index >= 150)  # so the first partition has no guess
    table = dd.from_pandas(pd.DataFrame({"text": TEXTS, "good": gappy}), npartitions=4)
    labelled = predict_partitions(clf, table, guesses="good").compute(scheduler="sync")
    assert labelled.predicted.tolist() == clf.for_batch(TEXTS, gappy).transduction_.tolist()
    with pytest.raises(InputError):
        predict_partitions(clf, table, guesses="missing")


@pytest.mark.parametrize(
    ("guesses", "message"),
    [
        ("positive", "an entry for each row"),
        (["positive", "negative"], "guesses"),
        (["spam"] * len(TEXTS), "It holds 'spam'"),
        ([None] * len(TEXTS), "It is empty"),
        (pd.DataFrame({"positive": 7 * LUCK[0]}), "from 0 to 1"),
        (pd.DataFrame({"joy": LUCK[0]}), "'joy', which is no class"),
    ],
)
def test_bad_guesses_are_refused(guesses, message):
    with pytest.raises(InputError, match=message):
        fitted(guesses, codebook=["negative", "positive"])
