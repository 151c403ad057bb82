import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from playwright.sync_api import expect

from pu_lib._common import CHECKOUT
from pu_study.runner.locations import source_notebooks

SITE = CHECKOUT / "build" / "site"


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=SITE)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def formulas_in_the_notebooks():
    cells = [cell for path in source_notebooks() for cell in nbformat.read(path, 4).cells]
    prose = [cell.source for cell in cells if cell.cell_type == "markdown"]
    return sum(text.replace("$$", "$").count("$") for text in prose) // 2


def test_every_page_has_its_maths_figures_and_links(page, site):
    failures, links, formulas, figures = [], set(), 0, 0
    page.on("requestfailed", lambda request: failures.append(request.url))
    page.on(
        "response", lambda response: response.ok or response.status == 304 or failures.append(response.url)
    )
    pages = [SITE / "index.html", *SITE.glob("docs/*.html"), *sorted(SITE.glob("notebooks/*.html"))]
    for path in pages:
        page.goto(f"{site}/{path.relative_to(SITE).as_posix()}", wait_until="networkidle")
        expect(page.locator("article .math:not(:has(mjx-container)), mjx-merror")).to_have_count(0)
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)"), path.name
        formulas += page.locator("mjx-container").count()
        figures += page.locator("article img").count()
        links.update(page.evaluate("[...document.links].map(link => link.href)"))
        page.screenshot(path=CHECKOUT / "build" / "screenshots" / f"site_{path.stem}.png", full_page=True)
    assert failures == [] and len(pages) > 12 and figures > 40
    assert formulas == formulas_in_the_notebooks()
    for link in (urlsplit(link) for link in links if link.startswith(site)):
        target = SITE / unquote(link.path).lstrip("/")
        assert target.is_file(), link
        assert not link.fragment or f'id="{unquote(link.fragment)}"' in target.read_text("utf-8"), link


def test_search_finds_a_lesson_and_a_class(page, site):
    for words, expected in ("Woodbury", "EASE and ALS"), ("LSSVMRecommender", "pu_lib.LSSVMRecommender"):
        page.goto(f"{site}/search.html?q={words}")
        expect(page.locator("#search-results")).to_contain_text(expected)
