"""Both reports, as a browser shows them, and on awkward input."""

import gzip
import json
import re
import shutil
from base64 import b64decode

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright
from sklearn.feature_extraction.text import CountVectorizer

from jstdci import JST, CrossDomainClassifier, Themes
from jstdci.core.checks import InputError
from jstdci.core.figures import figure
from jstdci.corpora import load_example
from jstdci.jst.explore import explore, review_model
from jstdci.views import rows as packing
from jstdci.views.reports import adaptation_report, topics_report

MARKUP = '<script>document.title=1</script><img src=x class="leak">&amp;'
LABELS = {"negative": '"><b class=leak>', "positive": "$5_$10 <i>"}
NAME = "</title><u class=leak>.csv"
LONG = "unbroken" * 12
BOOKS, KITCHEN = load_example()
# The markup stands inside the first sentence, so that quoted passages hold it too.
REVIEWS = MARKUP + " " + KITCHEN.text.str.replace(r"[.!?]", ",", regex=True).str[:100]
GROUPS = pd.DataFrame(
    {
        NAME: np.where(KITCHEN.index < 9, MARKUP, LONG),
        "week": pd.date_range("2024-01-01", "2024-02-05", len(KITCHEN)).to_period("W"),
    }
)
CLIPPED = """[...document.querySelectorAll("table")]
    .filter(table => table.offsetWidth > table.parentElement.offsetWidth + 1)
    .map(table => table.caption.textContent)"""


def explored(texts, n_topics=3, **params):
    jst = review_model(texts, n_topics, n_iter=50, random_state=0, **params)
    return explore(jst.fit(texts), texts)


@pytest.fixture(scope="module")
def tab():
    """A tab of Chromium, as wide as a phone, that can reach no network."""
    if not (path := shutil.which("chromium")):
        pytest.skip("needs Chromium on the PATH")
    closed = "--host-resolver-rules=MAP * ~NOTFOUND"
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=[closed])
        yield chromium.new_page(viewport={"width": 390, "height": 800}, offline=True)
        chromium.close()


def shown(report, tab):
    """The page as Chromium holds it once loaded."""
    tab.emulate_media(media="screen")
    tab.goto("about:blank")
    tab.set_content(report.html)
    return BeautifulSoup(tab.content(), "html.parser")


def data_in(report):
    """The rows that a report carries."""
    packed = re.search(r'<script id="data"[^>]*>([^<]*)', report.html)[1]
    return json.loads(gzip.decompress(b64decode(packed)))


def opened(tab, count):
    """Choose a count, and return the number of rows that the page then finds."""
    count.click()
    expect(tab.get_by_role("dialog")).to_be_visible()
    return int(tab.inner_text("#found").split()[0].replace(",", ""))


def assert_every_count_opens_its_rows(tab):
    pairs = tab.evaluate("""async () => {
        const dialog = document.querySelector("dialog"), pairs = [];
        dialog.showModal = () => dialog.dispatchEvent(new Event("shown"));
        for (const count of document.querySelectorAll(".count")) {
            const shown = new Promise(done => dialog.addEventListener("shown", done, {once: true}));
            count.click();
            await shown;
            const found = document.getElementById("found");
            pairs.push([count, found].map(e => e.textContent.split(" ")[0]));
        }
        delete dialog.showModal;
        return pairs;
    }""")
    assert len(pairs) > 20 and [pair for pair in pairs if pair[0] != pair[1]] == []


def assert_suits_a_phone(tab):
    """With everything unfolded, nothing is too wide or too small, on the screen or on paper."""
    tab.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert tab.locator("img, canvas, svg text").count() == 0  # whose words would shrink unseen
    sizes = "[...document.querySelectorAll('body *')].map(e => getComputedStyle(e).fontSize)"
    for media in ("print", "screen"):
        tab.emulate_media(media=media)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 390
        assert tab.evaluate(CLIPPED) == []
        assert min(float(size.removesuffix("px")) for size in tab.evaluate(sizes)) >= 11


def assert_all_is_text(page):
    assert page.title.text == f"Report on {NAME}"
    assert len(page.select("script")) == 2
    assert page.select(".leak, b, i, u, link, iframe, [src], [href]:not([href^='#'])") == []
    assert page.select("blockquote mark")
    assert all(quote.text.startswith(MARKUP[:-4] + " ") for quote in page.select("blockquote"))
    assert set(LABELS.values()) <= {name.text for name in page.select(".row .name")}


def test_the_adaptation_report_shows_markup_as_text(tab):
    clf = CrossDomainClassifier(random_state=0).fit(BOOKS.text, BOOKS.label.map(LABELS), REVIEWS)
    clf.tell(KITCHEN.label.map(LABELS)[clf.ask(20)])
    page = shown(adaptation_report(clf, REVIEWS, NAME, KITCHEN.label.map(LABELS), GROUPS), tab)
    assert page.select(".interval") and f"Of the {len(KITCHEN) - 20} others" in page.text
    assert_all_is_text(page)
    assert all(label in page.h1.text for label in LABELS.values())
    assert_every_count_opens_its_rows(tab)
    assert_all_is_text(BeautifulSoup(tab.content(), "html.parser"))
    assert_suits_a_phone(tab)


def test_a_confused_pair_opens_its_rows_and_a_wide_screen_clips_no_table(tab):
    labels = [f"class {n % 3}" for n in range(len(BOOKS))]
    clf = CrossDomainClassifier("none", random_state=0).fit(BOOKS.text, labels, KITCHEN.text)
    shown(adaptation_report(clf, KITCHEN.text, by=GROUPS), tab)
    torn = clf.transduction_proba_ > 0.25
    most = max((torn[:, a] & torn[:, b]).sum() for a, b in [(0, 1), (0, 2), (1, 2)])
    assert opened(tab, tab.locator(".confused .count").first) == most
    tab.set_viewport_size({"width": 1280, "height": 800})
    tab.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    clipped = tab.evaluate(CLIPPED)
    tab.set_viewport_size({"width": 390, "height": 800})
    assert clipped == []


def test_the_adaptation_report_suits_a_phone_with_many_classes_and_warnings(tab):
    labels = [f"{n % 30}_{LONG}" for n in range(len(BOOKS))]
    clf = CrossDomainClassifier("none", random_state=0).fit(BOOKS.text, labels, KITCHEN.text)
    clf.remarks_.lasting.append(f"Beware of {LONG}.")
    page = shown(adaptation_report(clf, KITCHEN.text, LONG, labels[: len(KITCHEN)], GROUPS), tab)
    assert LONG in page.select_one(".warnings").text and len(page.select(".class")) == 30
    assert_suits_a_phone(tab)


def test_every_share_that_is_drawn_is_also_written_and_printed(tab):
    clf = CrossDomainClassifier("none", random_state=0).fit(BOOKS.text, BOOKS.label, KITCHEN.text)
    clf.tell(KITCHEN.label[clf.ask(20)])
    shown(adaptation_report(clf, KITCHEN.text, by=GROUPS), tab)
    tab.emulate_media(media="print")
    on_paper = tab.inner_text("body")
    for week, _, share, low, high in clf.shares(GROUPS.week)[:-2].to_numpy():
        assert (
            f"{week.start_time.date()}\t{share:.0%} ({100 * low:.0f}–{100 * high:.0f})" in on_paper
        )
    for _, _, share, low, high in clf.shares(GROUPS[NAME]).to_numpy():
        assert f"{share:.0%} ({100 * low:.0f}–{100 * high:.0f})" in on_paper
    assert "9 rows (too few)" in on_paper and "Changes from the period before" in on_paper


def test_the_report_audits_guesses_and_lists_the_wrong_ones(tab):
    truth = KITCHEN.label.map(LABELS)
    opposite = truth.map(dict(zip(LABELS.values(), reversed(LABELS.values()), strict=True)))
    guesses = {
        NAME: truth.mask(KITCHEN.index % 10 == 0, opposite),
        "coin": truth.mask(KITCHEN.index % 2 == 0, opposite),
    }
    texts = REVIEWS + " ann@example.com"
    clf = CrossDomainClassifier(random_state=0)
    clf.fit(BOOKS.text, BOOKS.label.map(LABELS), texts, guesses=guesses)
    page = shown(adaptation_report(clf, texts, NAME), tab)
    assert page.select(".suspect") and not page.select(".audit, .comparison")

    clf.tell(truth[clf.ask(80)])
    page = shown(adaptation_report(clf, texts, NAME), tab)
    for name, audit in zip([None, *guesses], page.select(".audit"), strict=True):
        assert figure(*clf.estimated_accuracy(of=name)[:3]) in audit.text
        for label, *figures in clf.accuracy_by_class(of=name).to_numpy():
            cells = audit.find("th", string=label).find_next_siblings("td")
            assert [cell.text for cell in cells] == [figure(*figures[:3]), figure(*figures[3:])]
    assert f"“{NAME}” is better" in page.select_one(".comparison").text
    rows = np.array([int(card.text.split()[-1]) - 1 for card in page.select(".suspect")])
    assert (rows[:6] % 10 == 0).mean() > 0.5 and (rows[6:] % 2 == 0).all()
    assert "ann@example.com" not in page.text
    assert_all_is_text(page)
    assert_suits_a_phone(tab)


def test_the_report_names_every_label_of_a_doubted_guess_and_no_gap():
    codebook = {"cleaning": "washing, stains", "price": "cost, value"}
    guesses = ["cleaning; price"] * 3 + [None] * (len(KITCHEN) - 3)
    clf = CrossDomainClassifier(codebook=codebook, multilabel=True, random_state=0)
    clf.fit(target=KITCHEN.text, guesses=guesses)
    page = BeautifulSoup(adaptation_report(clf, KITCHEN.text).html, "html.parser")
    assert ["“cleaning; price”" in card.text for card in page.select(".suspect")] == [True] * 3


def test_the_report_lists_every_word_that_counts():
    codebook = {"cleaning": "washing, stains", "price": "cost, value, doubloon"}
    clf = CrossDomainClassifier(codebook=codebook, multilabel=True, random_state=0)
    clf.fit(target=KITCHEN.text)
    page = BeautifulSoup(adaptation_report(clf, KITCHEN.text).html, "html.parser")
    assert {word.text for word in page.select(".words span")} == {
        f"{word} ({'listed' if listed else 'learned'}, {rows})"
        for _, word, listed, rows in clf.words().to_numpy()
    }
    assert "doubloon (listed, 0)" in page.text


def test_a_parent_opens_the_rows_of_its_children():
    codebook = {"use > cleaning": "wash, clean", "use > lids": "lid", "price": "cost, money"}
    clf = CrossDomainClassifier(codebook=codebook, random_state=0).fit(target=KITCHEN.text)
    report = adaptation_report(clf, KITCHEN.text)
    (own,) = [own for own in data_in(report)["sets"] if own["title"] == "Under “use”"]
    children = np.flatnonzero(clf.table().predicted.str.contains("cleaning|lids"))
    assert own["numbers"] == (children + 1).tolist() and f">{len(children)} rows<" in report.html


def test_the_least_certain_documents_are_whole():
    texts = KITCHEN.text + " The box is a box." * 40 + " The end."
    clf = CrossDomainClassifier("none", random_state=0).fit(BOOKS.text, BOOKS.label, texts)
    page = BeautifulSoup(adaptation_report(clf, texts).html, "html.parser")
    least = page.find("h2", string="The least certain").find_next("blockquote")
    assert least.text == texts[clf.transduction_proba_.max(axis=1).argmin()]


def test_the_topics_report_shows_markup_as_text_and_suits_a_phone(tab):
    texts = [f'<img src=x class="leak">{text}' for text in KITCHEN.text]
    groups = pd.DataFrame({NAME: KITCHEN.label.map(LABELS), "many": KITCHEN.index % 30})
    groups["many"] = LONG + groups["many"].astype(str)
    dates = np.resize(pd.date_range("2024-01-01", periods=90).astype(str), len(texts))
    model = Themes(12, seeds={MARKUP: ["lid"], LONG: ["nowhere"]}, random_state=0).fit(texts)
    page = shown(topics_report(model.summarise(texts, None, groups, dates, "day"), name=NAME), tab)
    assert page.title.text == f"Report on {NAME}" and LONG in page.select_one(".warnings").text
    assert page.select("main script, .leak, b, i, u, link, iframe, [src]") == []
    assert {MARKUP, *LABELS.values()} <= {name.text for name in page.select(".row .name")}
    assert any("<img" in quote.text for quote in page.select("blockquote"))
    assert_suits_a_phone(tab)


@pytest.fixture(scope="module")
def themed():
    """Some texts, their findings, and the report on those."""
    texts = KITCHEN.text.mask(KITCHEN.index == 0, " =1+1 🙂 Pots &amp; pans. The lid  is awful")
    dates = np.where(
        KITCHEN.index < 5, "1970-01-01", np.resize(["2024-01-05", "2024-02-05"], len(texts))
    )
    seeds = {"lids": ["lid"], "price": ["price", "money"], "cleaning": ["clean", "wash"]}
    model = Themes(seeds=seeds, random_state=0).fit(texts)
    found = model.summarise(texts, by=KITCHEN.label, dates=dates)
    return texts, found, topics_report(found, texts=texts)


def test_a_count_of_a_theme_opens_its_rows_to_search_and_save(tab, themed):
    texts, found, report = themed
    shown(report, tab)
    assert_every_count_opens_its_rows(tab)
    complaints = found.mentions.query("theme == 'lids' and negative")["document"]
    count = tab.locator(".row", has_text="lids").first.get_by_role("button")
    assert opened(tab, count) == len(complaints)
    first = tab.locator("#list li").first
    assert first.locator("blockquote").text_content() == texts[0].replace("&amp;", "&")
    assert first.locator(".passage").first.text_content().startswith("The lid")
    assert f"row 1 · {KITCHEN.label[0]} · (missing)" in first.inner_text()

    tab.select_option("#key0", label=KITCHEN.label[0])
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Save as CSV").click()
    saved = pd.read_csv(download.value.path())
    assert (saved.row - 1).tolist() == [
        n for n in complaints if KITCHEN.label[n] == KITCHEN.label[0]
    ]
    assert saved.text[0].startswith("' =1+1 🙂") and saved.text[0].endswith("lid  is awful")

    tab.keyboard.press("Escape")
    assert opened(tab, tab.get_by_role("button", name="Search the rows")) == len(texts)
    tab.keyboard.type('"THE lid" is')
    hits = texts.str.contains(r"(?i)the\s+lid") & texts.str.contains("(?i)is")
    assert tab.locator("#list li").count() == hits.sum() > 0
    assert tab.locator("#list .match").first.text_content() == "The lid"
    assert tab.evaluate("document.querySelector('dialog').scrollWidth") <= 390
    tab.emulate_media(media="print")
    assert 'Search: "THE lid" is' in tab.inner_text("body") and not tab.is_visible("h1")


def test_the_report_opens_with_the_worst_group_and_warns_once(tab, themed):
    page = shown(themed[2], tab)
    assert "is highest for negative" in page.select_one(".conclusions li").text
    assert page.main.text.lower().count("unchecked") == 1
    assert not re.search(r"\d\.\d+%", page.main.text)
    assert "holds the whole text of every row" in page.select_one(".extent").text
    assert "1970-01 looks like a placeholder" in page.select_one(".warnings").text
    assert page.main.text.count("1970") == 1
    assert [title.text for title in page.select("h3:has(+ .lines)")] == [
        "Complaints",
        "Praise",
        "Mentions",
    ]
    for charts in page.select(".lines"):
        assert len({plot.text for plot in charts.select(".plot")}) <= 1
    tab.emulate_media(media="print")  # paper has a group's bars and a trend's figures, unasked
    assert tab.locator(".group .sides .bar").first.is_visible()
    assert "2024-02\t" in tab.locator(".trend").first.inner_text()


def test_an_answered_row_is_opened_by_the_counts_of_its_answer(tab):
    model = Themes(seeds={"lids": ["lid"], "price": ["price"]}, random_state=0).fit(KITCHEN.text)
    answers = ["none", "lids: negative; price: positive", "lids: negative; lids: positive"]
    model.tell(dict(zip(model.ask(30).tolist(), answers * 10, strict=True)))
    found = model.summarise(KITCHEN.text, by=KITCHEN.label)
    page = shown(topics_report(found, texts=KITCHEN.text), tab)
    assert "Precision" in page.select_one(".class").text
    assert_every_count_opens_its_rows(tab)


def test_a_report_says_when_it_holds_less_than_every_row(themed, monkeypatch):
    texts, found, _ = themed
    assert "holds the clearest passages of" in topics_report(found).html
    with pytest.raises(InputError, match=f"of {len(texts)} texts; got 3"):
        topics_report(found, texts=texts[:3])
    monkeypatch.setattr(packing, "MOST_BYTES", 5000)
    report = topics_report(found, texts=texts)
    numbers = data_in(report)["numbers"]
    assert 10 < len(numbers) < 200 < max(numbers)
    assert f"a random sample of {len(numbers)} of the {len(texts)} rows" in report.html


def test_a_class_that_the_answers_refute_is_marked():
    codebook = {"lids": "lid, cover", "price": "cost, money", "washing": "clean, dishwasher"}
    clf = CrossDomainClassifier(codebook=codebook, random_state=0).fit(target=KITCHEN.text)
    clf.tell(pd.Series(np.resize(["lids", "price", "washing"], len(KITCHEN)))[clf.ask(60)])
    page = BeautifulSoup(adaptation_report(clf, KITCHEN.text).html, "html.parser")
    cards = {card.select_one(".label").text: card.text for card in page.select(".class")}
    for label, *figures in clf.accuracy_by_class().to_numpy():
        assert f"Precision: {figure(*figures[:3])}" in cards[label] and "Typical" in cards[label]
        assert ("labels seem wrong" in cards[label]) == (figures[0] < 0.5)
    assert "most labels seem wrong" in page.select_one(".conclusions").text


@pytest.mark.parametrize(
    "texts",
    [
        ["great pan"],
        ["pan", "lid", "", None],
        ["面白い本でした。", "つまらない本。\x00\x1b", "খুব ভালো বই।"],
        ["great " * 2000, "awful " * 2000],
    ],
    ids=["one review", "no opinions", "other scripts", "nothing to quote"],
)
@pytest.mark.filterwarnings("ignore:The default lexicon")
def test_a_corpus_with_little_to_say_gets_a_report_and_a_warning(texts):
    found = explored(texts)
    page = BeautifulSoup(topics_report(found, by=["\x00面白い"] * len(texts)).html, "html.parser")
    assert found.notes and all(note in page.text for note in found.notes)
    assert "nan" not in str(found) + page.main.text


def test_a_lexicon_in_the_wrong_language_is_reported_and_not_grown():
    texts = ["Das Messer ist sehr scharf und liegt gut in der Hand, auch nach Wochen top"] * 5
    found = explored(texts)
    assert found.model.lexicon is None and "The lexicon lists only" in found.notes[0]


def test_a_model_without_neutral_can_be_explored():
    jst = JST(2, reverse=True, n_labels=2, n_iter=25, random_state=0).fit(KITCHEN.text)
    found = explore(jst, KITCHEN.text)
    assert found.topics.documents.sum() == (found.documents.topic >= 0).sum() > 200
    page = BeautifulSoup(topics_report(found).html, "html.parser")
    assert found.topics.praise.iloc[0] in page.text


def test_a_report_on_a_count_matrix_with_many_integer_classes():
    vectorizer = CountVectorizer().fit(pd.concat([BOOKS.text, KITCHEN.text]))
    source, target = (vectorizer.transform(table.text) for table in (BOOKS, KITCHEN))
    clf = CrossDomainClassifier("none", random_state=0)
    clf.fit(source, np.arange(len(BOOKS)) % 9, target, vocabulary=vectorizer.vocabulary_)
    truth = [None, 3, "unheard of"] + [None] * (len(KITCHEN) - 3)
    page = BeautifulSoup(adaptation_report(clf, target, truth=truth).html, "html.parser")
    assert "Of the 2 whose true label is known" in page.text
    assert set(page.blockquote.text.split()) <= set(vectorizer.vocabulary_)


CONTACTS = "card 4929 8812 7734 6655 or (202) 555-0142 or zelda.quirk@fenwickmail.org"
PIECES = ["4929", "8812", "7734", "6655", "0142", "zelda", "quirk", "fenwick"]


def words_on(report):
    data = json.dumps(data_in(report), ensure_ascii=False)
    return BeautifulSoup(report.html, "html.parser").html.text + data


@pytest.mark.parametrize("lead", [0, 473], ids=["whole", "cut by the quotation"])
def test_no_report_holds_a_piece_of_a_contact(lead):
    signed = KITCHEN.text.str[:40].str.ljust(lead, "o") + f" awful, use {CONTACTS}"
    texts = KITCHEN.text.where(KITCHEN.label == "positive", signed)
    by = pd.Series(np.resize(["quirk@fenwickmail.org", "202 555 0142"], len(texts)), name="from")
    clf = CrossDomainClassifier(random_state=0).fit(BOOKS.text, BOOKS.label, texts)
    themes = Themes(3, seeds={"lids": ["lid", "fenwickmail"]}, random_state=0).fit(texts)
    for report in [
        adaptation_report(clf, texts, by=by),
        topics_report(themes.summarise(texts, by=by)),
        topics_report(themes.summarise(texts, by=by), texts=texts),
        topics_report(explored(texts), by=by),
    ]:
        page = words_on(report)
        assert "•••• ••••" in page
        assert [piece for piece in PIECES if piece in page] == []


def test_a_report_masks_none_of_its_own_figures():
    texts = KITCHEN.text.str.replace(r"\d", "", regex=True)
    clf = CrossDomainClassifier("none", random_state=0).fit(BOOKS.text, BOOKS.label, texts)
    clf.tell(KITCHEN.label[clf.ask(20)])
    found = Themes(3, random_state=0).fit(texts).summarise(texts, dates=GROUPS.week, period="week")
    for report in [adaptation_report(clf, texts, by=GROUPS), topics_report(found)]:
        assert "<path" in report.html and report.html.count("•") == 1  # in the note on the dots
