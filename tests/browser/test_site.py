import base64
import io
import os
import re
import zipfile

import nbformat
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import pu_lib
from pu_lib._common import CHECKOUT
from pu_study.runner.locations import source_notebooks
from pu_study.runner.notebook_files import WIDGET_NOTE

SITE = CHECKOUT / "build" / "site"
LAPTOP, PHONE = 1280, 390
PAGES = [
    SITE / "index.html",
    SITE / "README.html",
    *sorted(SITE.glob("docs/*.html")),
    *sorted(SITE.glob("notebooks/*.html")),
]
# Scrolls to both ends of each formula's box, and gives those that still stick out of it.
CUT_FORMULAS = """[...document.querySelectorAll('article mjx-math')].filter(math => {
    let box = math.parentElement;
    while (box.tagName != 'ARTICLE' && getComputedStyle(box).overflowX == 'visible') box = box.parentElement;
    const inside = () => math.getBoundingClientRect(), frame = box.getBoundingClientRect();
    box.scrollLeft = 0;
    const start = inside().left;
    if (box.tagName != 'ARTICLE') box.scrollLeft = 1e4;
    const top = Math.min(...[...math.querySelectorAll('mjx-c')].map(part => part.getBoundingClientRect().top));
    return start < frame.left - 1 || inside().right > frame.right + 4 || top < frame.top - 1;
}).map(math => math.parentElement.textContent)"""
# What is cut at the right. On a phone a box may scroll, if it says so.
# Formulas within a line are left to CUT_FORMULAS, since their hidden MathML is wider than they are.
TOO_WIDE = """mayScroll => [document.documentElement, ...document.querySelectorAll('article, article *')].filter(box =>
    box.scrollWidth > box.clientWidth + 1 && !box.closest('span.math, mjx-container')
    && (box.matches('html, article') || getComputedStyle(box).overflowX != 'visible')
    && !(mayScroll && getComputedStyle(box, '::before').content.includes('Scroll'))
).map(box => `${box.tagName}.${box.className}: ${box.textContent.trim().slice(0, 60)}`)"""
SETTLED = """async () => {
    await window.MathJax?.startup?.promise;
    for (let frame = 0; frame < 3; frame++) await document.fonts.ready, await new Promise(requestAnimationFrame);
}"""


def test_every_page_is_whole_on_a_laptop_and_on_a_phone(page, site):
    faults, formulas, figures = [], 0, 0
    page.on("requestfailed", lambda request: faults.append(request.url))
    page.on("response", lambda response: response.status < 400 or faults.append(response.url))
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
    for path in PAGES:
        page.goto(f"{site}/{path.relative_to(SITE).as_posix()}")
        page.evaluate("document.querySelectorAll('article details').forEach(answer => answer.open = true)")
        expect(page.locator("article .math:not(:has(mjx-container))")).to_have_count(0)
        found = {
            "broken formulas": page.locator("mjx-merror").all_text_contents(),
            "raw maths": page.locator("article p", has_text=re.compile(r"\$[^$]*\\[a-z]+[^$]*\$")).count(),
            "mail links": page.locator("a[href^='mailto:']").count(),
            "figures that a tap does not enlarge": page.locator("article img:not(a > img)").count(),
            "figures with no description": page.locator("article img:not([alt*=' '])").count(),
            "missing figures": page.evaluate("[...document.images].some(image => !image.naturalWidth)"),
            "initials as list markers": page.locator("article ol:is(.upperalpha, .upperroman)").count(),
            "notes meant for a notebook": page.get_by_text(WIDGET_NOTE).count(),
        }
        for width in LAPTOP, PHONE:
            page.set_viewport_size({"width": width, "height": 800})
            page.evaluate(SETTLED)
            found[f"too wide at {width}"] = page.evaluate(TOO_WIDE, width == PHONE)
            found[f"cut formulas at {width}"] = page.evaluate(CUT_FORMULAS)
        faults += [f"{path.name}: {kind}: {value}" for kind, value in found.items() if value]
        formulas += page.locator("mjx-container").count()
        figures += page.locator("article img").count()
    assert not faults, "\n".join(faults)
    assert len(PAGES) > len(source_notebooks()) and formulas > 100 and figures > 40


def test_88_characters_of_code_fit_on_a_laptop_and_a_longer_line_wraps(page, site):
    page.set_viewport_size({"width": LAPTOP, "height": 800})
    page.goto(f"{site}/notebooks/00_why_unlabeled.html")
    height = "(code, length) => (code.textContent = 'x'.repeat(length), code.offsetHeight)"
    short, full, long = (page.locator(".cell_input pre").first.evaluate(height, n) for n in (1, 88, 120))
    assert short == full < long


def test_a_line_that_barely_overflows_keeps_its_sign(page, site):
    page.set_viewport_size({"width": PHONE, "height": 800})
    page.goto(f"{site}/notebooks/00_why_unlabeled.html")
    code = page.locator(".cell_input pre").first
    code.evaluate("""code => {
        code.className = code.textContent = '';
        while (code.scrollWidth <= code.clientWidth + 1) code.textContent += 'x';
    }""")
    for _ in range(3):
        page.evaluate("document.fonts.dispatchEvent(new Event('loadingdone'))")  # measures every box again
        assert code.get_attribute("class") == "scrolls"


@pytest.mark.parametrize("width", [LAPTOP, PHONE])
def test_the_first_screen_leads_to_lesson_00_and_the_download(page, site, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(site)
    for target in "00_why_unlabeled", "downloads":
        expect(page.locator(f"article a[href*='{target}']").first).to_be_in_viewport(ratio=1)


def pixels(picture):
    return np.asarray(Image.open(picture).convert("L"), dtype=float)


def test_sliders_start_at_the_lesson_s_picture_and_move_with_no_server(page):
    page.route(lambda url: url.startswith("file:"), lambda route: route.continue_())
    moved = set()
    for lesson in source_notebooks():
        cells = [
            cell for cell in nbformat.read(lesson, 4).cells if "outputs" in cell and "knobs(" in cell.source
        ]
        if not cells:
            continue
        page.goto((SITE / "notebooks" / f"{lesson.stem}.html").as_uri())
        if page.get_by_text("The sliders are missing").count() and not os.environ.get("PU_REQUIRE_DATA"):
            continue
        for cell, form in zip(cells, page.locator("form.sliders").all(), strict=True):
            picture = form.locator("img").last
            still = [out.data["image/png"] for out in cell.outputs if "image/png" in out.get("data", {})][-1]
            start = pixels(SITE / "notebooks" / picture.get_attribute("src"))
            assert abs(start - pixels(io.BytesIO(base64.b64decode(still)))).mean() < 0.1, lesson.name
            for slider in form.locator("label").all():
                before, control = picture.get_attribute("src"), slider.get_by_role("slider")
                value = slider.locator("output").inner_text()
                control.press("End" if control.input_value() == "0" else "Home")
                expect(picture).not_to_have_attribute("src", before)
                expect(slider.locator("output")).not_to_have_text(value)
                assert picture.evaluate("image => image.naturalWidth")
            moved.add(lesson.name[:2])
    assert "00" in moved


def test_frames_run_only_the_code_that_they_need(site_module):
    needed = [
        "import plots",
        "n = 2",
        "rows = [0]",
        "rows[0] = n",
        "rows.append(1)",
        "def f(x):\n    return rows",
    ]
    others = ["x = slow(rows)", "plots.dots(x)", "assert rows"]
    last = "knobs(f, plots)"
    assert site_module("needed_code").needed_code("\n".join([*needed, *others, last])) == "\n".join(
        [*needed, last]
    )


def test_a_public_name_in_no_group_fails_the_build(site_module, monkeypatch, tmp_path):
    monkeypatch.setattr(pu_lib, "__all__", [*pu_lib.__all__, "Stray"])
    (fault,) = site_module("build").build(tmp_path / "source", tmp_path / "site")
    assert "Stray" in fault


def test_a_citation_leads_to_its_work(page, site):
    page.goto(f"{site}/notebooks/glossary.html")
    page.get_by_role("link", name="Elkan and Noto, 2008").first.click()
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


def test_the_link_check_finds_a_missing_file_and_a_missing_place(site_module, tmp_path):
    broken_links = site_module("links").broken_links
    links = ["#here", "a.html#here", "https://example.org/", "b.html", "a.html#gone"]
    (tmp_path / "a.html").write_text('<p id="here">' + "".join(f'<a href="{link}"></a>' for link in links))
    assert broken_links(tmp_path) == ["a.html: broken link a.html#gone", "a.html: broken link b.html"]


def test_search_finds_a_lesson_and_a_class(page, site):
    for words, expected in ("Woodbury", "Appendix to 08."), ("LSSVMRecommender", "pu_lib.LSSVMRecommender"):
        page.goto(f"{site}/search.html?q={words}")
        expect(page.locator("#search-results")).to_contain_text(expected)


@pytest.mark.parametrize(("words", "lesson"), [("class prior", "09. "), ("cold start", "10. ")])
def test_search_puts_a_term_s_lesson_first_and_gives_readable_excerpts(page, site, words, lesson):
    page.goto(f"{site}/search.html?q={words}")
    expect(page.locator("#search-results")).to_contain_text("Search finished")
    page.wait_for_load_state("networkidle")
    assert page.locator("ul.search li > a").first.inner_text().startswith(lesson)
    excerpts = page.locator("ul.search p.context").all_inner_texts()
    assert len(excerpts) > 5 and words in excerpts[0].lower()
    for excerpt in excerpts:
        assert excerpt and not re.search(r"\\|\.ipynb|\.pdf|Contents|>>>", excerpt), excerpt


def test_the_sidebar_shows_where_the_reader_is(page, site):
    page.set_viewport_size({"width": LAPTOP, "height": 700})
    current = page.locator(".bd-sidebar-primary a.current")
    for lesson in "00_why_unlabeled", "13_who_gets_labelled", "01_data_prep":
        page.goto(f"{site}/notebooks/{lesson}.html")
        expect(current).to_be_in_viewport(ratio=0.9)
        assert page.evaluate("scrollY") == 0

    page.set_viewport_size({"width": PHONE, "height": 700})
    page.goto(f"{site}/notebooks/13_who_gets_labelled.html")
    page.locator(".primary-toggle:visible").click()
    expect(current).to_be_in_viewport(ratio=0.9)


def test_on_a_phone_a_tap_on_a_heading_closes_the_contents(page, site):
    page.set_viewport_size({"width": PHONE, "height": 700})
    page.goto(f"{site}/notebooks/00_why_unlabeled.html")
    page.locator(".secondary-toggle:visible").click()
    page.locator("dialog[open]").get_by_role("link", name="What we learned").click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("article h2", has_text="What we learned")).to_be_in_viewport()


def test_the_glossary_s_headings_are_the_terms_as_they_are_written(page, site):
    page.goto(f"{site}/notebooks/02_cf_baseline.html")
    page.locator("article a[href*='glossary.html#precision']").first.click()
    expect(page.locator(":target > h2")).to_have_text("precision@10#")
    headings = {heading.rstrip("#") for heading in page.locator("article h2").all_text_contents()}
    assert {"nDCG", "CiKL", "LS-SVM", "naive Bayes", "class prior"} <= headings


def test_mathjax_goes_out_with_its_licence():
    copies = list(SITE.rglob("mathjax/tex-chtml.js"))
    assert len(copies) == 2  # the book's and the slides'
    for script in copies:
        assert "Apache License" in script.with_name("LICENSE").read_text("utf-8")


@pytest.mark.parametrize("width", [1366, 1440])
def test_hiding_the_sidebar_cuts_no_text(page, site, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(f"{site}/notebooks/00_why_unlabeled.html")
    page.locator(".primary-toggle:visible").click()
    expect(page.locator(".bd-sidebar-primary")).to_be_hidden()
    assert page.locator("article h1").bounding_box()["x"] >= 0
