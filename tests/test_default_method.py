"""The default method on real tasks: one for each way in which its class shares could go wrong."""

import numpy as np
import pandas as pd
import pytest

from jstdci.reproduce.corpora import read_mds, read_uci
from jstdci.reproduce.scoring import score_methods
from jstdci.reproduce.suites import SUITES, Problem, first_of_each, mds_domains


def scores(problem):
    none, auto = score_methods(problem, ["none", "auto"], seed=0)
    return auto["accuracy"] - none["accuracy"], auto


@pytest.mark.parametrize(
    ("suite", "task", "least_gain"),
    [
        ("mds", "books → kitchen", 0.08),
        ("mds-skewed", "books → kitchen, mostly positive", 0.1),
        ("20news-skewed", "rec vs sci, mostly rec", 0.03),  # the larger class has two subjects
        ("other-lengths", "kitchen → movies", 0.02),  # a bias in each word adds up
        ("small-source", "kitchen → electronics", 0),  # the votes themselves are noisy
    ],
)
def test_adapting_gains_and_finds_the_shares(data, suite, task, least_gain):
    gain, auto = scores(next(p for p in SUITES[suite](data, 0) if p.name == task))
    assert gain > least_gain and auto["ratio_error"] < 0.16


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
