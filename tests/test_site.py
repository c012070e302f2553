"""The built site's links. `make docs` builds the site and then runs this file."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

ROOT = Path(__file__).parents[1]


def broken_links(site):
    """Each link to a missing file or anchor, and each thing that a page loads from the network."""
    pages = {p.resolve(): BeautifulSoup(p.read_bytes(), "html.parser") for p in site.glob("*.html")}
    anchors = {path: {tag["id"] for tag in page.select("[id]")} for path, page in pages.items()}
    for path, page in pages.items():
        for tag in page.select("a[href], link[href], [src]"):
            address = tag.get("href") or tag.get("src", "")
            url = urlsplit(address)
            if url.scheme or url.netloc:
                works = tag.name == "a" or url.scheme == "data"
            else:
                target = (site / unquote(url.path)).resolve() if url.path else path
                anchor = unquote(url.fragment)
                works = target.exists() and target.suffix != ".ipynb"
                works &= not anchor or anchor in anchors.get(target, ())
            if not works:
                yield f"{path.name}: {address}"


@pytest.fixture
def site():
    if not (ROOT / "_docs").exists():
        pytest.skip("needs the built site: run `make docs`")
    return ROOT / "_docs"


def test_the_check_finds_each_kind_of_broken_link(tmp_path):
    working = ["b.html", "./b.html#here", "#top", "https://example.org/"]
    broken = ["c.html", "b.html#gone", "#gone"]
    links = "".join(f'<a href="{address}"></a>' for address in working + broken)
    (tmp_path / "a.html").write_text(f'<p id="top">{links}<img src="https://example.org/a.png">')
    (tmp_path / "b.html").write_text('<p id="here">')
    expected = [*broken, "https://example.org/a.png"]
    assert list(broken_links(tmp_path)) == [f"a.html: {address}" for address in expected]


def test_the_links_of_the_readme_lead_to_files():
    links = re.findall(r"\]\(([^)]+)\)", (ROOT / "README.md").read_text("utf-8"))
    assert links and [link for link in links if not (ROOT / link).is_file()] == []


def test_no_link_is_broken(site):
    assert list(broken_links(site)) == []


def test_every_notebook_has_its_own_page_in_the_sidebar(site):
    front = BeautifulSoup((site / "index.html").read_bytes(), "html.parser")
    listed = {Path(link["href"]).name for link in front.select("a.sidebar-link[href]")}
    assert len(listed) == len(list((ROOT / "nbs").glob("*.ipynb")))
