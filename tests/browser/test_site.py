import io
import re
import runpy
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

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


PAGES = [SITE / "index.html", *sorted(SITE.glob("docs/*.html")), *sorted(SITE.glob("notebooks/*.html"))]
# Scrolls to both ends of each formula's box, and gives those that still stick out of it.
CUT_FORMULAS = """[...document.querySelectorAll('article mjx-math')].filter(math => {
    let box = math.parentElement;
    while (box.tagName != 'ARTICLE' && getComputedStyle(box).overflowX == 'visible') box = box.parentElement;
    const inside = () => math.getBoundingClientRect(), frame = box.getBoundingClientRect();
    const start = inside().left;
    if (box.tagName != 'ARTICLE') box.scrollLeft = 1e4;
    const top = Math.min(...[...math.querySelectorAll('mjx-c')].map(part => part.getBoundingClientRect().top));
    return start < frame.left - 1 || inside().right > frame.right + 4 || top < frame.top - 1;
}).map(math => math.parentElement.textContent)"""


def test_every_page_is_whole_on_a_phone(page, site):
    faults, formulas, figures = [], 0, 0
    page.on("requestfailed", lambda request: faults.append(request.url))
    page.on("response", lambda response: response.status < 400 or faults.append(response.url))
    page.set_viewport_size({"width": 390, "height": 800})
    for path in PAGES:
        page.goto(f"{site}/{path.relative_to(SITE).as_posix()}", wait_until="networkidle")
        expect(page.locator("article .math:not(:has(mjx-container)), mjx-merror")).to_have_count(0)
        found = {
            "cut formulas": page.evaluate(CUT_FORMULAS),
            "too wide": page.evaluate("document.querySelector('article').scrollWidth > 390"),
            "raw maths": page.locator("article p", has_text=re.compile(r"\$[^$]*\\[a-z]+[^$]*\$")).count(),
            "mail links": page.locator("a[href^='mailto:']").count(),
            "figures that a tap does not enlarge": page.locator("article img:not(a > img)").count(),
            "figures with no description": page.locator("article img:not([alt*=' '])").count(),
            "missing figures": page.evaluate("[...document.images].some(image => !image.naturalWidth)"),
        }
        faults += [f"{path.name}: {kind}: {value}" for kind, value in found.items() if value]
        formulas += page.locator("mjx-container").count()
        figures += page.locator("article img").count()
    assert not faults, "\n".join(faults)
    assert len(PAGES) > len(source_notebooks()) and formulas > 100 and figures > 40


def test_a_citation_leads_to_its_work(page, site):
    page.goto(f"{site}/notebooks/glossary.html")
    page.get_by_role("link", name="Elkan and Noto, 2008").click()
    expect(page.locator(":target")).to_contain_text(
        "Learning classifiers from only positive and unlabeled data"
    )


def test_every_notebook_and_the_wheel_can_be_downloaded_and_no_solution(page, site):
    page.goto(f"{site}/docs/downloads.html")
    links = page.evaluate("[...document.querySelectorAll('article a[download]')].map(link => link.href)")
    files = {link.rpartition("/")[2]: page.request.get(link).body() for link in links}
    for path in [*source_notebooks(), *CHECKOUT.glob("notebooks/assignments/*.ipynb")]:
        assert files[path.name] == path.read_bytes()
    (wheel,) = (content for name, content in files.items() if name.endswith(".whl"))
    assert "pu_study/cli.py" in zipfile.ZipFile(io.BytesIO(wheel)).namelist()
    assert not [path for path in SITE.rglob("*.ipynb") if b"BEGIN SOLUTION" in path.read_bytes()]


def test_the_link_check_finds_a_missing_file_and_a_missing_place(tmp_path):
    broken_links = runpy.run_path(CHECKOUT / "docs" / "site" / "links.py")["broken_links"]
    links = ["#here", "a.html#here", "https://example.org/", "b.html", "a.html#gone"]
    (tmp_path / "a.html").write_text('<p id="here">' + "".join(f'<a href="{link}"></a>' for link in links))
    assert broken_links(tmp_path) == ["a.html: broken link a.html#gone", "a.html: broken link b.html"]


def test_search_finds_a_lesson_and_a_class(page, site):
    for words, expected in ("Woodbury", "08."), ("LSSVMRecommender", "pu_lib.LSSVMRecommender"):
        page.goto(f"{site}/search.html?q={words}")
        expect(page.locator("#search-results")).to_contain_text(expected)
