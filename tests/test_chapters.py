"""A chapter's plain versions can be used from elsewhere, and are not in the package."""

import numpy as np
from chapters import borrow

from jstdci.jst import posterior
from jstdci.jst.prior import Prior


def test_a_borrowed_plain_version_works_and_is_not_shipped():
    plain = borrow("jst.posterior")
    # "good tea": both labels give "tea" the same chance, but for the token "good" under one.
    prior = Prior(np.ones((2, 1)), np.array([[0.0, 1], [1, 0], [1, 1]]), np.ones(2))
    exact = plain.exact_posterior(posterior.as_corpus([0, 2], [0, 2]), prior)
    negative, positive = 1 / 2 * 1 / 3, 1 / 3 * 2 / 3
    np.testing.assert_allclose(exact * (negative + positive), [[0, 0], [negative, positive]])

    assert plain.Corpus is posterior.Corpus and not hasattr(plain, "corpus")
    judges = {"log_joint_by_urn", "exact_posterior", "posterior_error", "tiny_cases"}
    assert judges <= set(vars(plain)) - set(vars(posterior))
