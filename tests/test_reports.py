"""Both reports, as a browser shows them, and on awkward input."""

import shutil

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import sync_playwright
from sklearn.feature_extraction.text import CountVectorizer

from jstdci import JST, CrossDomainClassifier, Themes
from jstdci.core.figures import figure
from jstdci.corpora import load_example
from jstdci.jst.explore import explore, review_model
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
    tab.set_content(report.html)
    return BeautifulSoup(tab.content(), "html.parser")


def assert_suits_a_phone(tab):
    """With everything unfolded, nothing is too wide or too small, on the screen or on paper."""
    tab.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert tab.locator("img, canvas, svg text").count() == 0  # whose words would shrink unseen
    sizes = "[...document.querySelectorAll('body *')].map(e => getComputedStyle(e).fontSize)"
    for media in ("print", "screen"):
        tab.emulate_media(media=media)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 390
        assert min(float(size.removesuffix("px")) for size in tab.evaluate(sizes)) >= 11


def assert_all_is_text(page):
    assert page.title.text == f"Report on {NAME}"
    assert page.select("script, .leak, b, i, u, link, iframe, [src], [href]:not([href^='#'])") == []
    assert page.select("blockquote mark")
    assert all(quote.text.startswith(MARKUP) for quote in page.select("blockquote"))
    assert set(LABELS.values()) <= {name.text for name in page.select(".row .name")}


def test_the_adaptation_report_shows_markup_as_text(tab):
    clf = CrossDomainClassifier(random_state=0).fit(BOOKS.text, BOOKS.label.map(LABELS), REVIEWS)
    clf.tell(KITCHEN.label.map(LABELS)[clf.ask(20)])
    page = shown(adaptation_report(clf, REVIEWS, NAME, KITCHEN.label.map(LABELS), GROUPS), tab)
    assert page.select(".interval") and f"Of the {len(KITCHEN) - 20} others" in page.text
    assert_all_is_text(page)
    assert all(label in page.h1.text for label in LABELS.values())
    assert_suits_a_phone(tab)


def test_the_adaptation_report_suits_a_phone_with_many_classes_and_warnings(tab):
    labels = [f"{n % 30}_{LONG}" for n in range(len(BOOKS))]
    clf = CrossDomainClassifier("none", random_state=0).fit(BOOKS.text, labels, KITCHEN.text)
    clf.remarks_.lasting.append(f"Beware of {LONG}.")
    page = shown(adaptation_report(clf, KITCHEN.text, LONG, labels[: len(KITCHEN)], GROUPS), tab)
    assert LONG in page.select_one(".warnings").text and "of 30 labels" in page.text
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
    assert "\t9 (too few)" in on_paper and "Changes from the period before" in on_paper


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
    assert page.select("script ~ script, .leak, b, i, u, link, iframe, [src]") == []
    assert {MARKUP, *LABELS.values()} <= {name.text for name in page.select(".row .name")}
    assert any("<img" in quote.text for quote in page.select("blockquote"))
    assert_suits_a_phone(tab)


def test_a_theme_or_a_group_opens_to_its_own_passages(tab):
    model = Themes(3, random_state=0).fit(KITCHEN.text)
    passages, dates = (
        model.passages(KITCHEN.text),
        np.resize(["2024-01-05", "2024-02-05"], len(KITCHEN)),
    )
    shown(topics_report(model.summarise(KITCHEN.text, by=KITCHEN.label, dates=dates)), tab)
    owners = {"theme": passages.theme, "group": KITCHEN.label[passages.document].to_numpy()}
    for kind, owner in owners.items():
        fold = tab.locator(f"details.{kind}").first
        quotes, name = fold.locator("blockquote .words"), fold.locator(".name").first.inner_text()
        assert not quotes.first.is_visible()
        for summary in fold.locator("summary").all()[:2]:
            summary.press("Enter")
        assert quotes.first.is_visible()
        assert set(quotes.all_text_contents()) <= set(passages.passage[owner == name])
        fold.locator("summary").first.press("Enter")
        assert not quotes.first.is_visible()
    assert "“negative” is the worst" in tab.inner_text("body")
    tab.get_by_label("Search the passages").fill("the LID")
    hits = tab.locator("details.theme blockquote:visible").all_inner_texts()
    assert hits and all("lid" in hit.lower() for hit in hits)
    assert tab.get_by_role("status").inner_text().endswith(f": {len(hits)}")
    tab.emulate_media(media="print")  # paper has quotations and a trend's figures, unasked
    assert tab.locator(".card blockquote").first.is_visible()
    assert "2024-02\t" in tab.locator(".card").first.inner_text()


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
    assert "nan" not in str(found) + page.body.text


def test_a_lexicon_in_the_wrong_language_is_reported_and_not_grown():
    texts = ["Das Messer ist sehr scharf und liegt gut in der Hand, auch nach Wochen top"] * 5
    found = explored(texts)
    assert found.model.lexicon is None and "The lexicon lists only" in found.notes[0]


def test_a_model_without_neutral_can_be_explored():
    jst = JST(2, reverse=True, n_labels=2, n_iter=25, random_state=0).fit(KITCHEN.text)
    found = explore(jst, KITCHEN.text)
    assert found.topics.documents.sum() == (found.documents.topic >= 0).sum() > 200
    assert found.topics.praise.iloc[0] in topics_report(found).html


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
    return BeautifulSoup(report.html, "html.parser").html.text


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
