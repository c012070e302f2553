"""JST on a real cluster of two worker processes."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from time import sleep

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from jstdci import JST, InputError

distributed = pytest.importorskip("distributed")
dd = pytest.importorskip("dask.dataframe")

from jstdci.cluster.connecting import local_cluster  # noqa: E402
from jstdci.cluster.topics import fit_on_cluster  # noqa: E402

# Documents of one length, so that equal partitions are also the shards of a local fit.
WORDS = ["good", "bad", "kettle", "knife", "lid", "blade", "tea", "onion"]
TEXTS = [" ".join(row) for row in np.random.default_rng(0).choice(WORDS, (120, 10))]


@pytest.fixture(scope="module")
def client():
    with local_cluster(2) as cluster, distributed.Client(cluster) as client:
        yield client


def series(n_partitions):
    return dd.from_pandas(pd.Series(TEXTS), npartitions=n_partitions)


def assert_same_model(ours, theirs):
    np.testing.assert_array_equal(ours.components_, theirs.components_)
    np.testing.assert_allclose(ours.log_likelihood_, theirs.log_likelihood_)
    assert ours.vocabulary_.words == theirs.vocabulary_.words


@pytest.mark.parametrize(("n_shards", "n_chains"), [(1, 2), (4, 1)])
def test_a_cluster_gives_the_model_that_threads_give(client, tmp_path, n_shards, n_chains):
    jst = JST(2, n_iter=27, n_shards=n_shards, n_chains=n_chains, random_state=0)
    assert_same_model(
        fit_on_cluster(clone(jst), series(n_shards), client, tmp_path), jst.fit(TEXTS)
    )
    assert not list(tmp_path.iterdir())


def test_empty_partitions_and_missing_texts(client, tmp_path):
    texts = dd.from_pandas(pd.Series(["skip", "skip", "good tea", None]), npartitions=2)
    jst = fit_on_cluster(JST(2, n_iter=2), texts[~texts.isin(["skip"])], client, tmp_path)
    assert jst.vocabulary_.words == ["good", "tea"] and jst.topics_.counts.sum() == 2


def test_mistakes(client, tmp_path):
    with pytest.raises(InputError, match="Dask series"):
        fit_on_cluster(JST(), TEXTS, client, tmp_path)
    with pytest.raises(InputError, match="every worker can reach"):
        fit_on_cluster(JST(), series(2), client, tmp_path / "missing")


def test_chains_spread_through_joblib(client):
    jst = JST(2, n_iter=27, n_chains=2, n_jobs=-1, random_state=0)
    with distributed.get_task_stream(client) as stream, joblib.parallel_config(backend="dask"):
        spread = clone(jst).fit(TEXTS)
    assert any("after" in str(task["key"]) for task in stream.data)
    assert_same_model(spread, jst.fit(TEXTS))


def test_a_fit_resumes_from_its_checkpoint_when_a_worker_is_killed(client, tmp_path):
    jst = JST(2, n_iter=55, n_shards=2, random_state=0)
    workers = client.run(os.getpid)
    with ThreadPoolExecutor(1) as pool:
        fitting = pool.submit(fit_on_cluster, clone(jst), series(2), client, tmp_path)
        # Once the first checkpoint is deleted, starting again is no longer possible.
        while not fitting.done() and (
            not any(tmp_path.glob("*/*.25")) or any(tmp_path.glob("*/*.0"))
        ):
            sleep(0.005)
        sleep(0.1)
        assert not fitting.done()
        os.kill(next(iter(workers.values())), signal.SIGKILL)
        assert_same_model(fitting.result(), jst.fit(TEXTS))
