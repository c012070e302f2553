"""`jstdci reproduce`, from the command line and on a cluster, and the results that it stored."""

from pathlib import Path

import pandas as pd
import pytest
from joblib import parallel_config

from jstdci.cluster.connecting import connect
from jstdci.corpora import load_example
from jstdci.reproduce.command import BENCHMARKS, reproduce
from jstdci.reproduce.runs import Settings, read_results

RESULTS = Path(__file__).parents[1] / "nbs/results/runs"
STORED = [path for path in sorted(RESULTS.glob("*.csv")) if path.stem in BENCHMARKS]


@pytest.fixture(scope="module")
def made_up(tmp_path_factory):
    """A data folder in which slices of the bundled reviews stand in for the product reviews."""
    folder = tmp_path_factory.mktemp("data")
    reviews = pd.concat(load_example())
    for i, domain in enumerate(["books", "dvd", "electronics", "kitchen_&_housewares"]):
        (folder / "sorted_data_acl" / domain).mkdir(parents=True)
        for label, texts in reviews[i::4].groupby("label").text:
            entries = [f"<title>\n\n</title>\n<review_text>\n{t}\n</review_text>\n" for t in texts]
            (folder / f"sorted_data_acl/{domain}/{label}.review").write_text(
                "".join(entries), "utf-8"
            )
    return folder


def test_a_cluster_stores_what_one_process_does(made_up, tmp_path):
    pytest.importorskip("distributed")
    options = {"repeats": 2, "methods": ["none", "dci:source"]}
    reproduce("several-sources", made_up, tmp_path / "alone", **options)
    with connect("local", 2) as client, parallel_config(backend="dask"):
        reproduce("several-sources", made_up, tmp_path / "cluster", **options, n_jobs=-1)
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(executed) == 2 and min(executed.values()) > 0

    alone, cluster = (tmp_path / name / "several-sources.csv" for name in ("alone", "cluster"))
    assert len(read_results(alone)) == 4 * 2 * 2
    assert alone.read_bytes() == cluster.read_bytes()


@pytest.mark.parametrize(
    ("name", "n_jobs"),
    [
        ("jst-unsupervised", 30),
        ("jst-table2", 5),
        ("jst-figure2", 30),
        ("jst-table3", 6),
        ("dci-reuters", 15),
    ],
)
def test_jobs_have_distinct_names(data, name, n_jobs):
    """Resuming goes by name, so two jobs of one name would be run as one."""
    names = [job for job, _ in BENCHMARKS[name].plan(data, BENCHMARKS[name].defaults)]
    assert len(names) == len(set(names)) == n_jobs


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_stored_results_name_their_command_and_can_be_summed_up(path):
    rows = read_results(path)
    assert rows.attrs["made_by"].startswith(f"# jstdci reproduce {path.stem} --data ")
    assert not BENCHMARKS[path.stem].summary(rows).empty


def test_stored_results_are_what_the_code_gives(data):
    """Run one job of a published method again, and compare."""
    jobs = dict(BENCHMARKS["dci-reuters"].plan(data, Settings(repeats=1)))
    again = pd.DataFrame(jobs["orgs vs people 0 pmi 100"]())
    stored = read_results(RESULTS / "dci-reuters.csv").query(
        "task == 'orgs vs people' and dcf == 'pmi'"
    )
    assert again.accuracy.tolist() == pytest.approx(stored.accuracy.tolist(), abs=0.01)
