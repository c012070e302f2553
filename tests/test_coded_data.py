"""Coded data as people keep it. The texts are model-written and model-labelled."""

from itertools import combinations, product
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from jstdci import CrossDomainClassifier, load
from jstdci.corpora import load_example

REMARKS = {
    "food": ["The soup was cold.", "Lovely soup and bread.", "Stale bread.", "Dinner was bread."],
    "room": ["The bed sagged.", "A soft bed and pillow.", "No pillow.", "Our bed was damp."],
    "travel": ["The bus was late.", "No bus or train.", "A slow train.", "We missed the bus."],
}
CLASSES = list(REMARKS)
CODED = [
    (" ".join(remarks), list(own))
    for size in (1, 2)
    for own in combinations(CLASSES, size)
    for remarks in product(*map(REMARKS.get, own))
]
TEXTS = [text for text, _ in CODED]
LABELS = [own for _, own in CODED]
JOINED = pd.DataFrame({"text": TEXTS, "label": map("; ".join, LABELS)})
LONG = JOINED.assign(label=LABELS).explode("label")
WIDE = JOINED[["text"]].join(JOINED.label.str.get_dummies("; "))
LISTED = JOINED[["text"]].join(JOINED.label.str.split("; ", expand=True))
LISTED.columns = ["text", "first", "second"]
LAYOUTS = {
    "long": (LONG, ""),
    "wide": (WIDE, ""),
    "ticked": (WIDE.replace({0: "", 1: "x"}), ""),
    "numbered": (LISTED.set_axis(["text", "Code 1", "Code 2"], axis=1), ""),
    "named": (LISTED, "--label-column first --label-column second"),
}


@pytest.fixture(scope="module")
def joined():
    return CrossDomainClassifier(multilabel=True, random_state=0).fit(TEXTS, LABELS, TEXTS)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_of_a_source_gives_the_same_model(run, joined, layout):
    table, options = LAYOUTS[layout]
    table.to_csv("coded.csv", index=False)
    WIDE.to_csv("new.csv", index=False)
    said = run(f"adapt coded.csv new.csv -o out.csv --multilabel {options}").err
    out = pd.read_csv("out.csv")
    assert out.predicted.tolist() == joined.table().predicted.tolist()
    np.testing.assert_allclose(out.confidence, joined.table().confidence, atol=1e-5)
    assert f"Accuracy on {len(TEXTS)} labelled" in said


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_serves_as_the_targets_own_labels(run, layout):
    table, options = LAYOUTS[layout]
    pd.concat([table, pd.DataFrame({"text": ["Cold soup."]})]).to_csv("coded.csv", index=False)
    run(f"adapt coded.csv -o out.csv --multilabel {options}")
    out = pd.read_csv("out.csv").drop_duplicates("text")
    assert out.predicted.tolist()[:-1] == JOINED.label.tolist()
    assert out.answered.tolist() == [True] * len(TEXTS) + [False]


def test_a_row_for_each_code_from_python(joined):
    long = CrossDomainClassifier(multilabel=True, random_state=0).fit(LONG.text, LONG.label, TEXTS)
    np.testing.assert_allclose(long.source_ratio_, WIDE[CLASSES].mean())
    np.testing.assert_allclose(long.transduction_proba_, joined.transduction_proba_)


def test_columns_of_codes_need_multilabel(run):
    LISTED.to_csv("coded.csv", index=False)
    line = "adapt coded.csv kitchen.csv -o out.csv --label-column first --label-column second"
    assert "--multilabel" in run(line, status=2).err


def test_wide_output_matches_predicted(run, joined):
    joined.save("model.jstdci")
    pd.DataFrame({"id": 1, "text": [*TEXTS, ""]}).to_csv("new.csv", index=False)
    run("predict model.jstdci new.csv -o out.csv --wide")
    out = pd.read_csv("out.csv")
    assert out[CLASSES][:-1].to_numpy().tolist() == joined.transduction_.tolist()
    assert out[CLASSES].iloc[-1].isna().all()


def test_a_stock_answer_keeps_to_its_own_rows(tmp_path):
    short = ["Marvellous", "Ace", "Spot on", "Cheers", "Faultless", "Splendid", "Everything"]
    texts = [*TEXTS, *short[:4], *["Left blank"] * 20]
    labels = [*LABELS, *[["general"]] * 4, *[["no reply"]] * 20]
    clf = CrossDomainClassifier(multilabel=True, random_state=0).fit(texts, labels, texts + short)
    column = clf.classes_.tolist().index("no reply")
    assert clf.transduction_[:, column].tolist() == [t == "Left blank" for t in texts + short]
    clf.save(tmp_path / "model")
    later = load(tmp_path / "model").predict(["left blank.", *short])
    assert later[:, column].tolist() == [True] + [False] * len(short)


def test_a_stock_answer_takes_no_rows_of_a_new_domain():
    books, kitchen = load_example()
    texts = [*books.text, *["Left blank"] * 100]
    labels = [*books.label, *["no reply"] * 100]
    target = ["Left blank", "Marvellous", "Spot on", *kitchen.text]
    clf = CrossDomainClassifier(random_state=0).fit(texts, labels, target)
    for given in (clf.transduction_, clf.predict(target)):
        assert np.flatnonzero(given == "no reply").tolist() == [0]


@pytest.mark.parametrize(
    "tail",
    [
        "Regards,\nA. Quillfeather\nBus and Train Travel Ltd",
        "Quillfeather takes you there by bus, by train and by night bus",
        "On 3 May, Quillfeather wrote:\n> How was the bus?\n> And the train?",
    ],
)
def test_only_the_writers_own_words_count(tmp_path, tail):
    book = {"food": "soup, bread", "room": "bed, pillow", "travel": "bus, train"}
    mail = [f"{text}\n\n{tail}" if n % 2 else text for n, text in enumerate(TEXTS)]
    plain = CrossDomainClassifier(codebook=book, random_state=0).fit(target=TEXTS)
    clf = CrossDomainClassifier(codebook=book, random_state=0).fit(target=mail)
    assert clf.transduction_.tolist() == plain.transduction_.tolist()
    path = Path(tmp_path, "model")
    clf.save(path)
    assert load(path).predict([f"Such a hard bed.\n\n{tail}"]).tolist() == ["room"]
    with ZipFile(path) as saved:
        assert not any(b"quillf" in saved.read(name).lower() for name in saved.namelist())
