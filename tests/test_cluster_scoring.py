"""Scoring on a real cluster of two worker processes on the loopback interface."""

import os
import signal

import pandas as pd
import pytest

from jstdci import JST, CrossDomainClassifier, InputError, Themes, load
from jstdci.cli import program
from jstdci.cluster import connecting
from jstdci.corpora import load_example
from jstdci.jobs import routine
from jstdci.jobs.scoring import scored_chunks
from jstdci.models.predictions import scored
from jstdci.tables import reading

dd = pytest.importorskip("dask.dataframe", reason="needs jstdci[distributed]")

BOOKS, KITCHEN = load_example()


@pytest.fixture(scope="module")
def client():
    with connecting.connect("local", 2) as client:
        yield client


@pytest.fixture(scope="module")
def model():
    return CrossDomainClassifier(random_state=0).fit(BOOKS.text, BOOKS.label, target=KITCHEN.text)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(reading, "CHUNK_ROWS", 30)
    BOOKS.to_csv("books.csv", index=False)
    KITCHEN[:100].to_csv("part-0.csv", index=False)
    KITCHEN[100:].to_parquet("part-1.parquet")
    return tmp_path


@pytest.mark.parametrize(
    "line",
    [
        "predict m part-*",
        "adapt books.csv part-1.parquet --method dci",
        "adapt part-1.parquet --codebook book.csv --multilabel",
    ],
)
def test_the_cluster_writes_what_one_process_does(client, model, folder, monkeypatch, line):
    monkeypatch.setattr(routine, "FIT_ROWS", 100)
    monkeypatch.setattr(routine, "GLANCE", 100)
    (folder / "book.csv").write_text("class,words\nprice,cost\ncleaning,wash\n")
    model.save("m")
    line += " --by label --flag-unfamiliar --min-confidence 0.7"
    assert program.run(f"{line} -o here.csv".split()) == 0
    assert program.run(f"{line} -o there.csv --scheduler {client.scheduler.address}".split()) == 0
    for end in (".csv", "-shares.csv"):
        assert (folder / f"there{end}").read_bytes() == (folder / f"here{end}").read_bytes()


def test_workers_find_text_that_is_nested_or_in_several_columns(client, model):
    nested = [{"body": text} for text in KITCHEN.text[:5]]
    table = pd.DataFrame({"id": range(5), "review": nested, "title": list(BOOKS.text[:5])})
    (_, there), (_, here) = (
        next(scored_chunks(model, [table], [2, (1, ("body",))], at)) for at in (client, None)
    )
    assert (there.predictions.probabilities == here.predictions.probabilities).all()


def test_a_model_travels_without_its_targets_counts(model):
    from jstdci.cluster.scoring import ModelHolder

    assert model.study_.first.features and not ModelHolder(model).model.study_.first.features


def test_topics_on_the_cluster(client, folder, capsys):
    line = f"topics part-* --topics 2 --save m -o out.csv --scheduler {client.scheduler.address}"
    assert program.run(line.split()) == 0
    there = capsys.readouterr().out
    assert program.run(["topics", "part-*", "--topics", "2", "-o", "here.csv"]) == 0
    assert (folder / "here.csv").read_bytes() == (folder / "out.csv").read_bytes()
    assert capsys.readouterr().out == there
    assert pd.read_csv("out.csv")["text"].str.lstrip("'").tolist() == KITCHEN.text.tolist()
    assert load("m").top_words().shape[0] == 3


def test_a_dask_data_frame(client, model):
    from jstdci.cluster.scoring import predict_partitions

    table = dd.from_pandas(KITCHEN.reset_index(names="row"), npartitions=5)
    labelled = predict_partitions(model, table[table.row >= 60]).compute(scheduler=client)
    assert labelled["predicted"].tolist() == model.predict(KITCHEN.text[60:]).tolist()
    with pytest.raises(InputError, match="must name some of the columns"):
        predict_partitions(model, table, "body")


@pytest.mark.parametrize("kind", ["names", "numbers", "topics"])
def test_a_dask_data_frame_is_written_by_the_workers(client, kind, tmp_path):
    from jstdci.cluster.scoring import predict_partitions

    labels = BOOKS.label if kind == "names" else BOOKS.label.factorize()[0]
    model = JST(n_iter=5) if kind == "topics" else CrossDomainClassifier(method="none")
    model.fit(BOOKS.text, labels)
    table = dd.from_pandas(KITCHEN.reset_index(names="row"), npartitions=5)
    labelled = predict_partitions(model, table[table.row >= 60])  # the first partition is empty
    labelled.to_parquet(tmp_path, compute_kwargs={"scheduler": client})
    expected = scored(model, KITCHEN.text[60:].tolist()).columns["predicted"]
    assert pd.read_parquet(tmp_path)["predicted"].tolist() == expected.tolist()


def test_themes_label_a_dask_data_frame():
    from jstdci.cluster.scoring import predict_partitions

    texts = ["The queue was awful", " ", "Lovely coffee", "A long queue"] * 10
    themes = Themes(seeds={"waiting": ["queue"]}, random_state=0).fit(texts)
    table = dd.from_pandas(pd.DataFrame({"text": texts}), npartitions=2)
    labelled = predict_partitions(themes, table).compute(scheduler="sync")
    assert labelled.topic.tolist() == themes.label(texts).topic.tolist()
    assert labelled.loc[1, ["predicted", "confidence"]].isna().all()


def test_workers_of_another_version_are_refused(client, monkeypatch):
    monkeypatch.setattr(connecting, "__version__", "99")
    with pytest.raises(InputError, match="Install jstdci 99 on every worker"):
        connecting.check_workers(client)


def test_a_killed_worker_loses_and_repeats_no_row(client, model):
    table = pd.concat([KITCHEN] * 40, ignore_index=True)
    pids, n_read = client.run(os.getpid), 0

    def chunks():
        nonlocal n_read
        for n_read, start in enumerate(range(0, len(table), 500), 1):
            if n_read == 8:  # four chunks are out, whose answers have not been collected
                os.kill(min(pids.values()), signal.SIGKILL)
            yield table[start : start + 500]

    results = []
    for chunk, scores in scored_chunks(model, chunks(), [0], client):
        results.append(scores.columns.set_axis(chunk.index))
        assert n_read - len(results) <= 4  # the client holds a window, never the corpus
    assert min(pids.values()) not in client.run(os.getpid).values()
    ((_, expected),) = scored_chunks(model, [table], [0], None)
    pd.testing.assert_frame_equal(pd.concat(results), expected.columns)


def test_a_cluster_that_loses_every_worker_is_not_waited_for(model, monkeypatch, caplog):
    from distributed import Client

    monkeypatch.setattr(connecting, "PATIENCE", 1)
    with (
        connecting.local_cluster(0) as cluster,
        Client(cluster, set_as_default=False) as client,
        pytest.raises(InputError, match="workers have all gone"),
        connecting.watching_workers(client),
    ):
        list(scored_chunks(model, [KITCHEN], [0], client))
    assert "has no workers; waiting" in caplog.text
