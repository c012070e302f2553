"""What answers may and may not do to a model and its figures, on real corpora where it matters."""

import tracemalloc
from copy import copy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from jstdci import CrossDomainClassifier, Themes, corpora, load
from jstdci.corpora import load_example
from jstdci.estimates.conclusions import conclusions_of, sentences_of
from jstdci.estimates.estimates import counted
from jstdci.estimates.labellers import FixedLabeller
from jstdci.estimates.study import Study
from jstdci.jobs import routine
from jstdci.tables.rows import RowIndex
from jstdci.text.codebooks import read_codebook

BOOKS, KITCHEN = load_example()


@pytest.fixture(scope="module")
def reviews(data):
    books, kitchen = (corpora.read_mds(data, name) for name in ("books", "kitchen"))
    clf = CrossDomainClassifier(random_state=0).fit(books.text, books.label, kitchen.text)
    return clf, kitchen


@pytest.fixture(scope="module")
def tweets(data):
    table = corpora.read_airline_tweets(data).sample(2000, random_state=0, ignore_index=True)
    return CrossDomainClassifier(codebook="sentiment", random_state=0).fit(target=table.text), table


@pytest.fixture(scope="module")
def meals(data):
    book = read_codebook(data / "codebooks" / "restaurants.csv")
    seeds = {name: words for name, words in zip(book.names, book.words, strict=True) if words}
    seeds.pop("other", None)
    return seeds, corpora.read_restaurant_pairs(data).sample(
        1200, random_state=0, ignore_index=True
    )


def runs_of(model, answers, n_runs):
    """A model after each of several draws of 100 answers."""
    for run in range(n_runs):
        own = copy(model).set_params(random_state=run)
        yield own.tell(answers(run).iloc[own.ask(100)])


def covered(model, truth):
    shares = model.shares().set_index("class").loc[truth.index]
    return truth.between(shares.low, shares.high)


@pytest.mark.parametrize("corpus", ["reviews", "tweets"])
@pytest.mark.parametrize("n", [40, 100])
def test_correcting_mistakes_costs_the_other_rows_at_most_a_point(request, corpus, n):
    clf, table = request.getfixturevalue(corpus)
    before = clf.transduction_ == table.label
    wrong = table.label[~before].sample(n, random_state=0)
    told = copy(clf).tell(wrong)
    after = told.transduction_ == table.label
    assert after[wrong.index].all() and np.isnan(told.estimated_accuracy().low)
    assert after.drop(wrong.index).mean() >= before.drop(wrong.index).mean() - 0.01


def test_mistakes_picked_from_a_draw_do_no_harm_and_claim_nothing(reviews):
    clf, table = reviews
    told = copy(clf)
    asked = table.label.iloc[told.ask(200)]
    before = clf.transduction_ == table.label
    told.tell(asked[~before[asked.index]])
    after = (told.transduction_ == table.label).drop(asked.index).mean()
    assert after >= before.drop(asked.index).mean() - 0.01
    assert told.estimated_accuracy().low < after < told.estimated_accuracy().high


def test_labels_that_favour_a_class_give_no_interval_and_do_not_move_it(tweets):
    clf, table = tweets
    chosen = table.label.sample(
        300, weights=1 + 9 * (table.label == "positive"), replace=True, random_state=0
    )
    told = copy(clf).tell(chosen[~chosen.index.duplicated()])
    assert told.shares().low.isna().all()
    np.testing.assert_allclose(told.shares().share, clf.shares().share, atol=0.04)


def test_intervals_cover_with_one_label_a_row(tweets):
    clf, table = tweets
    truth = table.label.value_counts(normalize=True)
    shares, accuracies = [], []
    for model in runs_of(clf, lambda run: table.label, 40):
        shares.append(covered(model, truth))
        right = (model.transduction_ == table.label).drop(model.answers_.index).mean()
        accuracies.append(
            model.estimated_accuracy().low <= right <= model.estimated_accuracy().high
        )
    assert np.mean(shares) >= 0.85 and np.mean(accuracies) >= 0.85


def test_intervals_cover_when_half_of_a_class_is_skipped(tweets):
    clf, table = tweets

    def answers(run):
        is_hard = np.random.default_rng(run).random(len(table)) < 0.5
        return table.label.astype(object).mask(is_hard & (table.label == "neutral"), None)

    models = list(runs_of(clf, answers, 30))
    truth = table.label.value_counts(normalize=True)
    assert np.mean([covered(model, truth) for model in models], axis=0).min() >= 0.85
    assert "skipped" in models[0].verdict_


def test_intervals_cover_with_several_labels_a_row(meals):
    seeds, table = meals
    clf = CrossDomainClassifier(codebook=seeds, multilabel=True).fit(target=table.text)
    answers = table.marks.map(list)
    truth = answers.explode().value_counts() / len(table)
    assert np.mean([covered(m, truth) for m in runs_of(clf, lambda run: answers, 25)]) >= 0.85


def test_intervals_cover_for_themes_and_neutral_rows_stay_so(meals):
    seeds, table = meals
    themes = Themes(seeds=seeds).fit(table.text)
    answers = table.marks.map(
        lambda own: [f"{t}: {s.replace('conflict', 'neutral')}" for t, s in own.items()]
    )
    truth = pd.concat([answers, table.marks.map(list)]).explode().value_counts() / len(table)
    truth = truth[~truth.index.str.endswith("neutral")]
    models = list(runs_of(themes, lambda run: answers, 12))
    assert np.mean([covered(model, truth) for model in models]) >= 0.85
    before, after = (np.mean(m.predict(table.text) == "neutral") for m in (themes, models[0]))
    assert after > before / 2


def test_the_lower_end_of_accuracy_rises_with_right_answers():
    clf = CrossDomainClassifier(random_state=0).fit(BOOKS.text, BOOKS.label, KITCHEN.text)
    lows = [clf.tell(KITCHEN.label[clf.ask(20)]).estimated_accuracy().low for _ in range(5)]
    assert lows[-1] >= 0.8 and lows[-1] > lows[0]


@pytest.mark.parametrize("through", ["a file", "a batch"])
def test_answers_that_a_model_has_learned_do_not_flatter_it(tweets, tmp_path, through):
    clf, table = tweets
    first = copy(clf)
    first.tell(answers := table.label.iloc[first.ask(150)])
    first.save(tmp_path / "m")
    again = (load(tmp_path / "m") if through == "a file" else first).for_batch(table.text)
    probabilities = again.predict_proba(table.text)
    again.tell(answers, odds=first.answers_.odds)
    np.testing.assert_array_equal(again.predict_proba(table.text), probabilities)
    assert abs(again.estimated_accuracy().mean - first.estimated_accuracy().mean) < 0.03


def test_a_new_month_in_a_large_file_gets_most_of_the_next_sheet(run, monkeypatch):
    monkeypatch.setattr(routine, "FIT_ROWS", 200)
    export = KITCHEN.sample(6040, replace=True, random_state=0, ignore_index=True)
    export["text"] += [f" Order {n}." for n in export.index]
    line = "adapt books.csv export.csv -o out.csv --method none"
    export[["text"]][:6000].to_csv("export.csv", index=False)
    run(f"{line} --ask 40 old.csv")
    sheet = pd.read_csv("old.csv")
    sheet.assign(answer=export.label[sheet.row - 1].to_numpy()).to_csv("old.csv", index=False)
    export[["text"]].to_csv("export.csv", index=False)
    run(f"{line} --answers old.csv --ask 20 new.csv")
    assert (pd.read_csv("new.csv").row > 6000).mean() >= 0.5


def test_a_large_file_keeps_every_label_of_its_own(run, monkeypatch):
    monkeypatch.setattr(routine, "FIT_ROWS", 60)
    own = KITCHEN.label.where(KITCHEN.index % 5 > 0).mask(KITCHEN.index % 7 == 0, "odd")
    own[101] = "rare"
    KITCHEN.assign(label=own).to_csv("kitchen.csv", index=False)
    run("adapt kitchen.csv -o out.csv --shares shares.csv")
    out = pd.read_csv("out.csv")
    assert out.answered.equals(own.notna()) and (out.predicted == own)[own.notna()].all()
    shares = pd.read_csv("shares.csv")
    assert set(shares.answered) == {own.count()} and set(shares.rows) == {len(own)}


def test_a_row_that_was_passed_over_in_a_sorted_sheet_is_a_skip(run):
    line = "adapt books.csv kitchen.csv -o out.csv --method none"
    run(f"{line} --ask 30 sheet.csv")
    sheet = pd.read_csv("sheet.csv")
    sheet["answer"] = KITCHEN.label[sheet.row - 1].to_numpy(object)
    sheet.loc[[3, 8, *range(25, 30)], "answer"] = None
    sheet.sort_values("text").to_csv("sheet.csv", index=False)
    said = run(f"{line} --answers sheet.csv --report r.html").err
    assert "Skipped: 2; left blank: 5" in said and "2 more were skipped" in Path(
        "r.html"
    ).read_text("utf-8")


def told_of(chances, sizes):
    """The sentences about some periods, given each class's chance in each."""
    period = np.repeat(np.arange(len(sizes)), sizes)
    table = pd.DataFrame(chances).iloc[period]
    labels = np.random.default_rng(0).random(table.shape) < table.to_numpy()
    keys = pd.DataFrame({"year": 2016 + period})
    return sentences_of(conclusions_of(counted(np.array(table.columns), labels, period < 0, keys)))


@pytest.mark.parametrize(
    ("chances", "sizes", "first"),
    [
        ({"a": [0.3] * 4}, [1000] * 4, "There is no clear change from 2016 to 2019"),
        ({"a": [0.1, 0.1, 0.3, 0.1, 0.1]}, [1000] * 5, "“a” may have spiked"),
        ({"a": np.linspace(0.26, 0.15, 8)}, [1500] * 8, "“a” may have fallen steadily"),
        ({"common": [0.5, 0.5], "rare": [0.01, 0.035]}, [2000] * 2, "“rare” may have risen"),
    ],
)
def test_conclusions_go_by_evidence_and_shape(chances, sizes, first):
    (sentence,) = told_of(chances, sizes)
    assert sentence.startswith(first)


def test_a_half_finished_period_is_called_so():
    assert "may be unfinished" in told_of({"a": [0.2, 0.2, 0.2]}, [1000, 1000, 450])[-1]


def test_a_hundred_like_groups_seldom_have_a_standout():
    keys = pd.DataFrame({"shop": np.repeat(np.arange(100), 40)})
    rng = np.random.default_rng(0)
    blank = np.zeros(4000, bool)
    runs = [counted(np.arange(10), rng.random((4000, 10)) < 0.03, blank, keys) for _ in range(40)]
    assert np.mean([len(run.standouts()) > 0 for run in runs]) <= 0.05


def test_many_classes_by_many_groups_by_day_take_little_memory():

    rng = np.random.default_rng(0)
    keys = pd.DataFrame({"shop": rng.integers(50, size=6000), "day": rng.integers(30, size=6000)})
    probabilities = rng.dirichlet(np.full(40, 0.05), 6000)
    rows, study = Study(FixedLabeller(np.arange(40), probabilities), RowIndex(6000)).ask(
        60, keys, 0
    )
    study = study.tell({row: (int(probabilities[row].argmax()),) for row in rows.tolist()})
    tracemalloc.start()
    estimates = study.estimates(keys)
    table = estimates.shares()
    estimates.changes()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert table.low.notna().all() and peak < 1000 * len(table)  # bytes


def test_the_table_has_the_targets_index_and_a_notebook_shows_the_findings():
    texts = KITCHEN.text.set_axis([f"t-{n}" for n in KITCHEN.index]).mask(
        lambda t: t.index == "t-1", ""
    )
    clf = CrossDomainClassifier(random_state=0).fit(BOOKS.text, BOOKS.label, texts)
    table = clf.tell({"t-0": "negative"}).table()
    assert list(table) == ["predicted", "confidence", "answered"] and table.index.equals(
        texts.index
    )
    assert table.loc["t-0"].tolist() == ["negative", 1, True] and table.loc["t-1"][:2].isna().all()
    shown = clf._repr_mimebundle_()["text/html"]
    assert "negative" in shown and "(unchecked)" in shown and "not drawn by lot" in shown
