"""Every command in the front page and the guide runs as typed."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from jstdci.cli import program
from jstdci.corpora import load_example

ROOT = Path(__file__).parents[1]
BOOKS, KITCHEN = load_example()


def commands_in(page):
    text = "\n".join("".join(cell["source"]) for cell in json.loads(page.read_bytes())["cells"])
    shell = "\n".join(re.findall(r"```sh\n(.*?)```", text, re.S)).replace("\\\n", "")
    return [shlex.split(line, comments=True)[1:] for line in re.findall("^jstdci .*", shell, re.M)]


PAGES = [
    p for p in [ROOT / "nbs/index.ipynb", *sorted(ROOT.glob("nbs/guide/*.ipynb"))] if commands_in(p)
]


def make_the_readers_own_files():
    """Stand-ins for the files that a page says are the reader's."""
    dates = np.resize(["2024-01-15", "2024-02-15"], len(KITCHEN))
    own = KITCHEN[["text"]].assign(product=KITCHEN.index % 3, country="UK", posted=dates)
    for name in ("new", "april", "reviews", "july", "tweets"):
        own.to_csv(f"{name}.csv", index=False)
    KITCHEN.assign(label=KITCHEN.label[::2]).to_csv("partly.csv", index=False)
    own.assign(llm=KITCHEN.label, llm2=KITCHEN.label[::2]).to_csv("guessed.csv", index=False)
    BOOKS.to_csv("general.csv", index=False)
    stars = BOOKS.label.map({"negative": 1, "positive": 5})
    BOOKS.assign(title="", body=BOOKS.text, stars=stars)[["title", "body", "stars"]].to_excel(
        "books.xlsx", index=False
    )
    own.assign(title="").rename(columns={"text": "body"}).to_csv("kitchen.csv", index=False)
    with pd.ExcelWriter("survey.xlsx") as book:
        BOOKS.to_excel(book, sheet_name="Coded", index=False)
        own.to_excel(book, sheet_name="New", index=False)


@pytest.mark.usefixtures("run")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_pages_commands_run_in_order(page, capsys):
    Path("jstdci").mkdir()
    Path("jstdci/data").symlink_to(ROOT / "jstdci/data")
    if "index" not in page.stem and "adapting" not in page.stem:
        make_the_readers_own_files()
    for line in commands_in(page):
        if "--encoder" not in line:  # which needs the hub
            status, said = program.run(line), capsys.readouterr().err
            assert status == 0 or (line[0] == "check" and "needs a terminal" in said), (line, said)
