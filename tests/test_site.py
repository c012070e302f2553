"""The built site, as a reader meets it. `make docs` builds it and then runs this file."""

import os
import re
import shutil
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from itertools import groupby
from pathlib import Path
from threading import Thread
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
from bs4 import BeautifulSoup
from PIL import Image
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[1]
PHONE, DESKTOP = {"width": 390, "height": 844}, {"width": 1400, "height": 900}
# With every answer unfolded: what sticks out of the screen, or out of its own box.
OVERFLOWS = """async () => {
    document.querySelectorAll("details").forEach(answer => answer.open = true);
    const screen = document.documentElement, width = screen.clientWidth;
    await document.fonts.ready;
    const faults = screen.scrollWidth > width ? [`the page is ${screen.scrollWidth} px wide`] : [];
    for (const math of document.querySelectorAll("main math")) {
        const box = (math.closest("td, th") ?? math.parentElement.closest("p, li, div, main"));
        const { left, right } = box.getBoundingClientRect();
        const parts = [math, ...math.querySelectorAll("mi, mn, mo, mtext")]
            .map(part => part.getBoundingClientRect()).filter(part => part.width);
        const over = Math.max(...parts.map(part => Math.max(part.right - right, left - part.left)));
        const source = (math.querySelector("annotation") ?? math).textContent.trim().slice(0, 40);
        if (over > 2) faults.push(`${Math.round(over)} px too wide: ${source}`);
    }
    for (const image of document.querySelectorAll("main img")) {
        const room = image.closest("div, main").clientWidth;
        if (image.width > room + 2) faults.push(`a figure is cropped: ${image.alt.slice(0, 40)}`);
    }
    return faults;
}"""


def read_pages(site):
    paths = sorted(site.rglob("*.html"))
    return {
        path.relative_to(site).as_posix(): BeautifulSoup(path.read_bytes(), "html.parser")
        for path in paths
    }


def broken_links(site, pages):
    """Each link to a missing file or anchor, and each thing that a page loads from the network."""
    anchors = {
        site / name: {t["id"] for t in page.find_all(id=True)} for name, page in pages.items()
    }
    for name, page in pages.items():
        for tag in page.find_all(lambda tag: tag.has_attr("href") or tag.has_attr("src")):
            address = tag.get("href") or tag.get("src", "")
            url = urlsplit(address)
            if url.scheme or url.netloc:
                works = tag.name == "a" or url.scheme == "data"
            else:
                path, anchor = site / name, unquote(url.fragment)
                target = (
                    Path(os.path.normpath(path.parent / unquote(url.path))) if url.path else path
                )
                works = (
                    target.is_relative_to(site) and target.exists() and target.suffix != ".ipynb"
                )
                works &= not anchor or anchor in anchors.get(target, ())
            if not works:
                yield f"{name}: {address}"


def assert_none(faults):
    if report := "\n".join(faults):
        pytest.fail(report, pytrace=False)


@pytest.fixture(scope="module")
def site():
    if not os.environ.get("JSTDCI_SITE"):
        pytest.skip("needs the built site: run `make docs`, or set JSTDCI_SITE to its folder")
    return Path(os.environ["JSTDCI_SITE"]).resolve()


@pytest.fixture(scope="module")
def pages(site):
    return read_pages(site)


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def browser(site):
    """A way to open a tab of a given size on the site, served from this machine."""
    if not (path := shutil.which("chromium")):
        pytest.skip("needs Chromium on the PATH")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site))
    Thread(target=server.serve_forever, daemon=True).start()

    @contextmanager
    def tab(size):
        with chromium.new_page(viewport=size, base_url=home) as page:
            yield page

    home = f"http://127.0.0.1:{server.server_port}/"
    closed = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with server, sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=[closed])
        yield tab
        chromium.close()
        server.shutdown()


def test_the_check_finds_each_kind_of_broken_link(tmp_path):
    working = ["b.html", "./b.html#here", "../top.html", "#top", "https://example.org/"]
    broken = ["top.html", "b.html#gone", "#gone", "b.ipynb", "../.."]
    links = "".join(f'<a href="{address}"></a>' for address in working + broken)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.html").write_text(f'<p id="top">{links}<img src="https://example.org/a.png">')
    for name in ("in/b.html", "in/b.ipynb", "top.html"):
        (tmp_path / name).write_text('<p id="here">')
    expected = [f"in/a.html: {address}" for address in [*broken, "https://example.org/a.png"]]
    assert list(broken_links(tmp_path, read_pages(tmp_path))) == expected


def test_the_links_of_the_readme_lead_to_files():
    links = re.findall(r"\]\(([^)#]+)[)#]", (ROOT / "README.md").read_text("utf-8"))
    assert links and [link for link in links if not (ROOT / link).is_file()] == []


def test_no_link_is_broken(site, pages):
    assert_none(broken_links(site, pages))


def test_the_sidebar_lists_every_notebook_in_reading_order(pages):
    listed = [Path(link["href"]) for link in pages["index.html"].select("a.sidebar-link[href]")]
    notebooks = (path.relative_to(ROOT / "nbs") for path in (ROOT / "nbs").rglob("*.ipynb"))
    expected = [p.with_suffix(".html") for p in notebooks if ".ipynb_checkpoints" not in p.parts]
    assert sorted(listed) == sorted(expected)

    runs = [(str(folder), list(run)) for folder, run in groupby(listed, lambda path: path.parent)]
    assert [folder for folder, run in runs if run != sorted(run)] == []
    book = ["guide", "1_jst", "2_dci", "3_svm", "4_adapt", "plumbing/core", "results"]
    assert [folder for folder, _ in runs if folder in book] == book


def test_every_image_has_alt_text(pages):
    images = [(name, image) for name, page in pages.items() for image in page.find_all("img")]
    assert images
    assert_none(f"{name}: {i['src'][:70]}" for name, i in images if not i.get("alt", "").strip())


def test_every_formula_became_mathml(pages):
    """Pandoc leaves the source of a formula that it cannot read in a span."""
    spans = ((name, s) for name, page in pages.items() for s in page.find_all("span", "math"))
    assert_none(f"{name}: {span.text[:60]}" for name, span in spans if not span.math)


def test_the_options_page_lists_every_option_of_every_command(pages):
    from jstdci.cli.program import commands

    (page,) = (
        page for name, page in pages.items() if re.fullmatch(r"guide/\d+_options.html", name)
    )
    for name, command in commands.commands.items():
        listed = " ".join(term.text for term in page.select(f"#jstdci-{name} dt"))
        flags = {
            flag for p in command.params for flag in p.opts + p.secondary_opts if flag[0] == "-"
        }
        assert flags == set(re.findall(r"(?<![\w-])-[\w-]+", listed)), name


def test_the_check_finds_each_kind_of_overflow(browser):
    long = "<mi>x</mi>" * 80
    for body, fault in [
        ("<details><pre>" + "x" * 80, "the page is"),
        (f'<math display="block" style="overflow: auto">{long}</math>', "too wide"),
        (f'<p style="overflow: hidden"><math><mrow>{long}</mrow></math>', "too wide"),
        ('<div style="overflow: auto"><img style="display: block; width: 700px">', "cropped"),
    ]:
        with browser(PHONE) as tab:
            tab.set_content(f"<!doctype html><main>{body}")
            (found,) = tab.evaluate(OVERFLOWS)
            assert fault in found


def test_every_page_fits_a_phone_and_loads_whole(browser, pages):
    faults = []
    with browser(PHONE) as tab:
        tab.on("pageerror", lambda error: faults.append(f"{tab.url}: {error}"))
        tab.on("requestfailed", lambda request: faults.append(f"{tab.url}: {request.url}"))
        for name in pages:
            tab.goto(name)
            faults += [f"{name}: {fault}" for fault in tab.evaluate(OVERFLOWS)]
    assert_none(faults)


def test_braces_and_sums_stretch_in_our_own_font(browser):
    formula = """<math display="block"><mo id="sum">∑</mo>
        <munder id="brace"><mspace width="500px"/><mo>⏟</mo></munder></math>"""
    with browser(DESKTOP) as tab:
        tab.goto("notation.html")
        tab.locator("main").evaluate("(main, html) => main.innerHTML = html", formula)
        assert tab.evaluate("document.fonts.load(`1em 'STIX Two Math'`).then(f => f.length)") == 1
        expect(tab.locator("math")).to_have_css("font-family", re.compile('^"STIX Two Math"'))
        assert tab.locator("#sum").bounding_box()["height"] > 22
        picture = Image.open(BytesIO(tab.locator("#brace").screenshot())).convert("L")
    assert (np.array(picture) < 230).any(axis=0).sum() > 490  # columns with ink in them


@pytest.mark.parametrize(
    ("words", "page"),
    [
        ("pivots", "_pivots"),
        ("JST prior", "_prior"),
        ("default accuracy", "_accuracy"),
        ("--seed", "guide/"),
        ("multi-label", "guide/"),
        ("labeling codebook", "_codebooks"),
        ("How do I choose a method?", "_choosing"),
    ],
)
def test_search_leads_with_the_page_on_the_subject(browser, words, page):
    with browser(DESKTOP) as tab:
        tab.goto("notation.html")
        tab.locator("input.aa-Input").fill(words)
        first = tab.locator("a.search-result-link").first
        expect(first).to_have_attribute("href", re.compile(page), timeout=60_000)


def test_search_opens_the_fold_that_holds_the_words(browser):
    with browser(DESKTOP) as tab:
        tab.goto("notation.html")
        tab.locator("input.aa-Input").fill("label cheated")
        tab.locator("a.search-result-link[href*='01_prior']").first.click(timeout=60_000)
        expect(tab.locator("details[open]")).to_have_count(1)
        expect(tab.locator("details[open]")).to_contain_text("cheated")
