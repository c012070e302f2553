"""A real encoder from the command line: in `adapt`, in `predict`, and on a cluster."""

import os
from pathlib import Path

import pandas as pd
import pytest
from test_encoders import REQUIRED, needs_extra

from jstdci import InputError, load
from jstdci.corpora import load_example
from jstdci.text import encoders

NAME = "intfloat/e5-small-v2"
BOOKS, KITCHEN = (table.sample(50, random_state=0) for table in load_example())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--encode doubtful", "need --encoder"),
        ("--save-without-encoder words", "need --encoder"),
        (f"--encoder {NAME} --method dci", '"auto"'),
    ],
)
def test_options_that_do_not_go_together(run, options, cause):
    assert cause in run(f"adapt books.csv kitchen.csv -o out.csv {options}", 2).err


@needs_extra
def test_an_encoder_its_cache_and_its_student(run, monkeypatch):
    try:
        encoders.as_encoder(NAME)
    except InputError as error:
        if REQUIRED:
            raise
        pytest.skip(str(error))
    monkeypatch.delenv("JSTDCI_ENCODER_CACHE", raising=False)
    BOOKS.to_csv("books.csv", index=False)
    KITCHEN.to_csv("kitchen.csv", index=False)
    adapt = f"adapt books.csv kitchen.csv -o out.csv --encoder {NAME} --encoder-cache kept"
    run(f"{adapt} --save m --save-without-encoder words --ask 10 check.csv --report r.html")
    assert "pretrained encoder" in Path("r.html").read_text("utf-8")
    assert "JSTDCI_ENCODER_CACHE" not in os.environ
    assert "(encoder)" in load("m").explain(KITCHEN.text[:1]).term.tolist()

    monkeypatch.delattr(encoders, "Reader")  # from here on, this process can encode nothing
    sheet = pd.read_csv("check.csv")
    sheet.assign(answer=KITCHEN.label.array[sheet.row - 1]).to_csv("check.csv", index=False)
    assert "From 10 answers" in run(f"{adapt} --encode doubtful --answers check.csv").err
    for model, options in [("m", "--encoder-cache kept"), ("words", "")]:
        run(f"predict {model} kitchen.csv -o {model}.csv --by label {options}")
        assert (pd.read_csv(f"{model}.csv").predicted == KITCHEN.label.array).mean() >= 0.7

    pytest.importorskip("distributed")
    cluster = "--scheduler local --jobs 1"
    run(f"predict m kitchen.csv -o there.csv --by label --encoder-cache kept {cluster}")
    for end in (".csv", "-shares.csv"):
        assert Path(f"there{end}").read_bytes() == Path(f"m{end}").read_bytes()
