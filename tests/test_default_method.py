"""The default method on real tasks: one for each way in which its class shares could go wrong."""

import numpy as np
import pandas as pd
import pytest

from jstdci.corpora import read_mds, read_uci
from jstdci.reproduce.scoring import fitted, score_methods
from jstdci.reproduce.suites import SUITES, Problem, first_of_each, mds_domains


def scores(problem):
    none, auto = score_methods(problem, ["none", "auto"], seed=0)
    return auto["accuracy"] - none["accuracy"], auto


@pytest.mark.parametrize(
    ("suite", "task", "least_gain"),
    [
        ("mds", "books → kitchen", 0.08),
        ("mds", "electronics → books", 0.08),  # complaints are subjects in the source alone
        ("mds-skewed", "books → kitchen, mostly positive", 0.1),
        ("20news-skewed", "rec vs sci, mostly rec", 0.03),  # the larger class has two subjects
        ("other-lengths", "kitchen → movies", 0.02),  # a bias in each word adds up
        ("small-source", "kitchen → electronics", 0),  # the votes themselves are noisy
    ],
)
def test_adapting_gains_and_finds_the_shares(data, suite, task, least_gain):
    gain, auto = scores(next(p for p in SUITES[suite](data, 0) if p.name == task))
    assert gain > least_gain and auto["ratio_error"] < 0.21


def test_more_of_the_source_with_other_shares_of_four_classes(data):
    reviews = pd.concat([t.assign(label=name) for name, t in mds_domains(data, 0).items()])
    later = reviews.groupby("label").cumcount().to_numpy() >= 400
    sizes = {"books": 800, "dvd": 400, "electronics": 200, "kitchen": 100}
    target = first_of_each(reviews[later].reset_index(drop=True), sizes)
    gain, auto = scores(Problem("products", reviews[~later], target))
    assert gain > -0.01 and auto["ratio_error"] < 0.03


def test_single_sentences_have_no_subjects_to_follow(data):
    source = pd.concat([read_mds(data, "dvd")[:700], read_mds(data, "electronics")[:700]])
    target = pd.concat([read_uci(data, "imdb"), read_uci(data, "amazon_cells")[:400]])
    source = source.assign(label=np.repeat(["film", "device"], 700))
    target = target.assign(label=np.repeat(["film", "device"], [1000, 400]))
    assert scores(Problem("sentences", source, target))[0] > -0.01


def named(data, suite, task):
    return next(p for p in SUITES[suite](data, 0) if p.name == task)


@pytest.mark.parametrize(
    ("suite", "task"),
    [("three-classes", "films → tweets"), ("many-classes", "Southwest → the others")],
)
def test_far_from_its_source_it_loses_nothing_and_does_not_boast(data, suite, task):
    none, auto = score_methods(named(data, suite, task), ["none", "auto"], seed=0)
    assert all(auto[measure] > none[measure] - 0.01 for measure in ("accuracy", "macro_f1"))
    assert auto["confidence"] < auto["accuracy"] + 0.08


def test_sentiment_is_not_taken_for_a_subject_when_no_lexicon_knows_it(data):
    problem = named(data, "mds", "kitchen → books")
    model = fitted(problem, 0, lexicon={"monday": 1.0, "table": 1.0, "the": -1.0})
    assert (model.transduction_ == problem.target.label).mean() > 0.8


def test_a_target_of_one_class_stays_one(data):
    problem = named(data, "hard-targets", "books → kitchen, all negative")
    assert score_methods(problem, ["auto"], seed=0)[0]["accuracy"] > 0.92


@pytest.mark.parametrize(
    "task",
    [
        "WebKB",  # two of its classes are no subjects
        "WebKB, project or student",  # these are, but the source's words still carry
        "WebKB's source, in halves",  # word vectors only blur what the terms know
    ],
)
def test_where_an_svm_is_good_adapting_does_no_harm(data, task):
    none, auto = score_methods(named(data, "no-harm", task), ["none", "auto"], seed=0)
    assert auto["accuracy"] > none["accuracy"] - 0.015
    assert auto["macro_f1"] > none["macro_f1"] - 0.02
    assert auto["confidence"] < auto["accuracy"] + 0.03


def test_following_the_subjects_does_not_empty_a_small_class(data):
    posts = named(data, "20news-four", "first two → rest")
    target = first_of_each(posts.target, {"comp": 400, "rec": 400, "sci": 70, "talk": 400})
    labels = fitted(Problem("little science", posts.source[:1500], target), 0).transduction_
    right = labels == target.label
    assert right.mean() > 0.9
    assert right.groupby(target.label).mean().min() > 0.4
