"""Codebooks as people keep them. The texts are model-written and model-labelled."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from jstdci import CrossDomainClassifier, load
from jstdci.core.checks import InputError
from jstdci.estimates.estimates import Estimates
from jstdci.estimates.label_shift import reference_of
from jstdci.estimates.predictions import predictions_of
from jstdci.estimates.probabilities import Link
from jstdci.estimates.totals import Checked, Totals
from jstdci.jobs.checking import in_order, say_definitions
from jstdci.jobs.sheets import ask_sheet, definitions_for
from jstdci.tables.answers import Legend
from jstdci.tables.sheets import DEFINITIONS, holds_answers
from jstdci.text.codebooks import read_codebook

FRAME = """Code,Theme,Sub-theme,Definition,Exclude
1,Stay,room,"bed, mattress",lobby
2,,breakfast,"eggs, toast",
3,Arrival,parking,"garage, car",
"""
NAMES = ["room", "breakfast", "parking"]
THINGS = [("bed", "mattress"), ("eggs", "toast"), ("garage", "car")]
PHRASES = ["I liked the {}", "Shame about the {}", "We asked about the {}", "No word on the {}"]
PHRASES += ["Then there is the {}", "What of the {}?"]
ROWS = pd.DataFrame(
    [
        (phrase.format(thing), NAMES[k], k + 1)
        for phrase in PHRASES
        for k, things in enumerate(THINGS)
        for thing in things
    ],
    columns=["text", "name", "number"],
)


@pytest.fixture
def read(tmp_path):
    def reader(text, name="book.csv"):
        (tmp_path / name).write_text(text)
        return read_codebook(tmp_path / name)

    return reader


@pytest.fixture
def clf(read):
    return CrossDomainClassifier(codebook=read(FRAME), random_state=0).fit(target=ROWS.text)


QDC = """<CodeBook xmlns="urn:QDA-XML:codebook:1.0"><Codes>
<Code name="Stay" isCodable="true"><Description>the visit</Description>
<Code name="room" isCodable="true"><Description>bed</Description></Code>
<Code name="breakfast" isCodable="true"><Description>eggs</Description></Code></Code>
<Code name="Arrival" isCodable="false">
<Code name="parking" isCodable="true"><Description>car</Description></Code></Code>
<Code name="Unused" isCodable="false"/></Codes><Sets><Set name="mine"/></Sets></CodeBook>"""
TREES = {
    "blank.csv": "Theme,Sub-theme,Words\nStay,room,bed\n,breakfast,eggs\nArrival,parking,car",
    "repeated.csv": "Category,Code,Words\nStay,room,bed\nStay,breakfast,eggs\nArrival,parking,car",
    "right.csv": "Code,Category,Words\nroom,Stay,bed\nbreakfast,Stay,eggs\nparking,Arrival,car",
    "stairs.csv": "Level 1,Level 2,Words\n"
    "Stay,,\n,room,bed\n,breakfast,eggs\nArrival,,\n,parking,car",
    "turned.csv": "Words,Sub-theme,Theme\nbed,room,Stay\neggs,breakfast,\ncar,parking,Arrival",
    "typed.csv": 'Theme, Code, Words\nStay, room,"bed"\n, breakfast, eggs\nArrival, parking, car',
    "paths.csv": "class,words\nStay > room,bed\nstay>breakfast,eggs\nArrival > parking,car",
    "ids.csv": "ID,Parent ID,Name,Words\n1,,Stay,\n2,1,room,bed\n3,1,breakfast,eggs\n4,,Arrival,\n"
    "5,4,parking,car",
    "dotted.csv": "Code,Label,Words\n1,Stay,\n1.1,room,bed\n1.2,breakfast,eggs\n2,Arrival,\n"
    "2.1,parking,car",
    "list.md": "# Codes\n\n"
    "- Stay\n  - **room**: bed\n  - breakfast: eggs\n- Arrival\n  - parking: car",
    "table.md": "Our codes.\n\n| Parent | Child | Words |\n|---|---|---|\n| Stay | `room` | bed |\n"
    "| | breakfast | eggs |\n| Arrival | parking | car |\n\nAsk before you add one.",
    "a.json": '{"Stay": {"room": "bed", "breakfast": ["eggs"]}, "Arrival": {"parking": "car"}}',
    "export.qdc": QDC,
}


@pytest.mark.parametrize("name", TREES)
def test_every_layout_of_a_tree_reads_alike(read, name):
    book = read(TREES[name], name)
    assert book.names == NAMES
    assert book.words == [["bed"], ["eggs"], ["car"]]
    assert book.parents == [["Stay"], ["Stay"], ["Arrival"]]


def test_what_only_looks_like_a_tree_or_a_header_is_not(read):
    assert read("class\nwait > 30 min\nage >= 65").names == ["wait > 30 min", "age >= 65"]
    assert read("login,password\ncode review,diff").names == ["login", "code review"]
    book = read("Code,Label\nRM,room\nBF,breakfast")
    assert (book.names, book.numbers, book.parents) == (NAMES[:2], ["RM", "BF"], ())
    assert read("Theme,Code\nStay,room\n,breakfast\nprice,\nother,").names[:3] == [
        *NAMES[:2],
        "price",
    ]
    book = read("Theme,Code\nFood,taste\nFood,other\n,staff")
    assert book.names == ["taste", "Food > other", "staff"]
    assert book.parents == [["Food"], ["Food"], []]


def test_each_column_has_its_own_use(read):
    book = read(
        "Code,Definition,Inclusion criteria,Do not include,Example quotes,Notes\n"
        'K1,Core product,"bed, pillows",lobby,"Hard, but I slept well. | It was far too hot",Jo\n'
        "K2,Extras,eggs,,,\n"
    )
    assert book.names == ["K1", "K2"]
    assert book.words == [["Core product", "bed", "pillows"], ["Extras", "eggs"]]
    assert book.excluded == [["lobby"], []]
    assert book.examples == [["Hard, but I slept well.", "It was far too hot"], []]
    short = read('class,examples\nroom,"bed, soft pillows"\nparking,car park')
    assert (short.words, short.examples) == ([["bed", "soft pillows"], ["car park"]], ())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("notes.md", "# Coding\n\nRead each row.\n\n## Room\n\nThe bed.\n\n## Next steps\n- ask"),
        ("notes.txt", "# Coding\n\nRead each row.\n\n## Room\n\nThe bed."),
        ("page.html", "<html>\n<body><p>room</p>\n<p>parking</p></body>\n</html>"),
        ("cut.qdc", QDC[:200]),
        ("entities.qdc", '<!DOCTYPE CodeBook [<!ENTITY a "b">]>' + QDC),
        ("other.xml", "<rows><row>room</row></rows>"),
        ("prose.txt", "We read each of the comments twice before we give it any code at all.\nOK"),
    ],
)
def test_what_is_no_codebook_is_refused(read, name, text):
    with pytest.raises(InputError):
        read(text, name)


def test_numbers_stand_for_names_everywhere(clf, tmp_path):
    assert clf.transduction_.tolist() == ROWS.name.tolist()
    assert clf.score(ROWS.text, ROWS.number) == 1
    clf.save(tmp_path / "model")
    later = load(tmp_path / "model").for_batch(ROWS.text, guesses=ROWS.number)
    guessed = later.study_.predictions.guesses.values[:, 0].argmax(axis=1)
    assert later.classes_[guessed].tolist() == ROWS.name.tolist()
    assert len(later.ask(3, about=2)) == 3
    later.tell({0: 1, 2: "02", 4: "Arrival > parking"})
    assert later.answers_.answer.tolist() == NAMES
    for answer, complaint in [("Stay", "is a parent"), (107, "is not a class")]:
        with pytest.raises(InputError, match=complaint):
            later.tell({1: answer})
    mixed = [*ROWS.number[:12], *ROWS.name[12:]]
    for labels in (ROWS.number, list(map(str, mixed))):
        assert clf.fit(ROWS.text, labels, ROWS.text).classes_.tolist() == sorted(NAMES)


def test_a_parent_has_the_share_of_its_children_in_each_group(clf):
    rows = clf.ask(12)
    clf.tell(ROWS.number.iloc[rows])
    table = clf.shares(by=pd.DataFrame({"half": ROWS.index // 18}))
    assert table["class"].tolist() == [*sorted(NAMES), "Stay", "Arrival"] * 2
    parents = table[table.is_parent].set_index(["half", "class"]).sort_index()
    assert np.allclose(parents.share, table.groupby(["half", "parent"]).share.sum())
    assert parents.share.between(parents.low, parents.high).all()


@pytest.mark.parametrize("multilabel", [False, True])
def test_a_parents_interval_is_its_own_and_holds(multilabel):
    """The model mixes up two siblings, which says nothing against their parent."""
    rng = np.random.default_rng(0)
    is_stay = rng.random(1000) < 0.4
    first = rng.random(1000) < 0.5
    second = rng.random(1000) < 0.6 if multilabel else np.zeros(1000, bool)
    truth = 1.0 * np.c_[is_stay & first, is_stay & (~first | second), ~is_stay]
    seems = is_stay ^ (rng.random(1000) < 0.05)
    p = np.where(seems[:, None], [0.47, 0.47, 0.06], [0.03, 0.03, 0.94])
    found = predictions_of(p, Link(multilabel))
    legend = Legend(parents={"a": ["Stay"], "b": ["Stay"]})
    tables = []
    for _ in range(40):
        rows = np.sort(rng.choice(1000, 100, replace=False))
        checked = Checked(rows, truth[rows], found[rows], np.ones(100), np.zeros(100))
        keys = pd.DataFrame(index=range(1000))
        classes = np.array(["a", "b", "c"])
        totals = Totals(classes, multilabel, keys, checked, None, reference_of(p), legend)
        totals.add(found)
        tables.append(Estimates(totals).shares())
    lines = pd.concat(tables).set_index("class")
    stay = lines.loc["Stay"]
    assert ((stay.low <= is_stay.mean()) & (is_stay.mean() <= stay.high)).mean() >= 0.8
    widths = (lines.high - lines.low).groupby("class").mean()
    assert widths["Stay"] < 0.7 * (widths["a"] + widths["b"])


def test_those_who_answer_see_the_definitions(clf, tmp_path, capsys):
    room = "Code 1 · In Stay · bed, mattress · Not: lobby"
    for name in ("sheet.csv", "sheet.xlsx"):
        ask_sheet(clf, ROWS.text, tmp_path / name, 2)
        assert not holds_answers(tmp_path / name)
    sheet = pd.read_csv(tmp_path / "sheet.csv")
    assert len(sheet) == 2 and f"room: {room}" in "\n".join(sheet[DEFINITIONS])
    menu = load_workbook(tmp_path / "sheet.xlsx")["classes"]
    assert menu.sheet_state == "visible" and dict(menu.values)["room"] == room
    choices = clf.study_.labeller.choices()
    say_definitions(definitions_for(clf, choices))
    assert f"room: {room}" in capsys.readouterr().err
    assert in_order(choices) == NAMES


def test_the_command_takes_a_numbered_tree(run):
    Path("frame.csv").write_text(FRAME)
    table = ROWS[["text"]].assign(label=ROWS.number, shop=ROWS.index // 18)
    table.to_csv("rows.csv", index=False)
    line = "adapt rows.csv --codebook frame.csv -o out.csv --by shop --shares shares.csv"
    said = run(f"{line} --ask 6 sheet.xlsx --ask-about 3 --report report.html").err
    assert "never saw: 100.0%" in said and "Their parents: Stay" in said
    sheet = pd.read_excel("sheet.xlsx")
    sheet.assign(answer=ROWS.number[sheet.row - 1].tolist()).to_csv("sheet.csv", index=False)
    run(f"{line} --answers sheet.csv --guess-column label")
    assert pd.read_csv("out.csv").predicted.tolist() == ROWS.name.tolist()
    parents = pd.read_csv("shares.csv").query("is_parent")
    assert parents["class"].tolist() == ["Stay", "Arrival"] * 2
