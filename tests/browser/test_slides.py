"""The decks that `make slides` built, as a room sees them, and the rules by which it refuses a deck."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from pu_lib._common import CHECKOUT

SOURCES = CHECKOUT / "docs" / "slides"
DECKS = CHECKOUT / "build" / "slides"
WEEKS = [f"week_{number:02}" for number in range(1, 11)]

# Shows each slide in turn, and measures it.
MEASURE = """async () => {
    await window.MathJax?.startup?.promise;
    const measured = [];
    for (const slide of Reveal.getSlides()) {
        const {h, v} = Reveal.getIndices(slide);
        Reveal.slide(h, v);
        await document.fonts.ready;
        const pictures = [...slide.querySelectorAll('img')];
        await Promise.all(pictures.map(picture => picture.decode()));
        measured.push({
            title: slide.querySelector('h1, h2').innerText,
            text: slide.innerText,
            notes: slide.querySelector('aside.notes').textContent,
            isCut: slide.scrollHeight > 720 || slide.scrollWidth > 1281,
            isBlurred: pictures.some(picture => picture.getBoundingClientRect().width > picture.naturalWidth),
            // The build judged the labels at the width that it asked for.
            isShrunk: pictures.some(picture =>
                picture.getBoundingClientRect().width < parseFloat(picture.style.width) - 1),
        });
    }
    return measured;
}"""


@pytest.mark.parametrize("week", WEEKS)
def test_no_slide_is_cut_and_each_prints_on_one_page(page, week):
    page.route(lambda url: url.startswith("file:"), lambda route: route.continue_())
    missing = []
    page.on("requestfailed", lambda request: missing.append(request.url))
    page.set_viewport_size({"width": 1280, "height": 720})
    address = (DECKS / f"{week}.html").as_uri()
    page.goto(address)
    expect(page.locator(".math:not(:has(mjx-container)), mjx-merror")).to_have_count(0)
    slides = page.evaluate(MEASURE)
    assert 15 <= len(slides) <= 25
    for fault in "isCut", "isBlurred", "isShrunk":
        assert not [slide["title"] for slide in slides if slide[fault]], fault
    assert not [slide["title"] for slide in slides if re.search(r"[$\\]|\*\*", slide["text"])]
    assert all(slide["notes"].strip() for slide in slides)

    page.goto(address + "?print-pdf")
    expect(page.locator(".pdf-page")).to_have_count(len(slides))
    printed = page.pdf(prefer_css_page_size=True)
    assert len(re.findall(rb"/Type /Page\b", printed)) == len(slides)
    assert not missing


def test_each_deck_has_the_title_and_the_lessons_of_its_week_in_the_syllabus():
    syllabus = (CHECKOUT / "docs" / "teaching.md").read_text("utf-8")
    weeks = re.findall(r"(?m)^\| (\d+) \| ([\d, ]+) \| ([^|]+) \|", syllabus)
    assert len(weeks) == len(WEEKS)
    for number, lessons, topic in weeks:
        text = (SOURCES / f"week_{int(number):02}.md").read_text("utf-8")
        assert text.startswith(f"# Week {number}: {topic}\n")
        on_the_map = re.search(r"course_map\((.*?)\)", text)[1]
        assert on_the_map.replace('"', "") == lessons


def test_the_licences_go_out_with_the_slides():
    assert "Apache License" in (DECKS / "_static" / "mathjax" / "LICENSE").read_text("utf-8")
    assert (DECKS / "_static" / "revealjs" / "LICENSE").is_file()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('picture("00_why_unlabeled", "gone")', "no cell with the id 'gone'"),
        ('picture("99_gone", "weights")', "no lesson '99_gone'"),
        ('picture("00_why_unlabeled", "counting")', "shows no image/png"),
        ('picture("00_why_unlabeled", "weights", height=250)', "would have labels of"),
        ('row("gone")', "no saved result 'gone'"),
        ('row("datasets", dataset="gone")', "no row with"),
        ('row("datasets")', "one was expected"),
        ('row("datasets", dataset="lastfm").gone', "no attribute 'gone'"),
        ('said("02_cf_baseline", "at-the-papers-settings", "(gone)")', "says nothing like"),
    ],
)
def test_a_missing_name_or_a_small_label_fails_the_build(site_module, tmp_path, call, message):
    source = tmp_path / "week_01.md"
    source.write_text("# A title\n\n{{ " + call + " }}\n")
    (fault,) = site_module("slides").build([source], tmp_path / "decks")
    assert fault.startswith("week_01.md: ") and message in fault


def test_a_number_is_read_from_the_results_and_a_picture_can_be_drawn_from_them(site_module, tmp_path):
    text = """# A title
{{ row("datasets", dataset="lastfm").users|decimals(0) }}
{{ drawn("dots", results("datasets"), x="users", rows="dataset", alt="The users of each data set.") }}
"""
    (slide,) = site_module("slides").fill(text, tmp_path)
    saved = pd.read_csv(CHECKOUT / "data" / "results" / "datasets.csv", index_col="dataset")
    (picture,) = tmp_path.glob("*.png")
    assert slide.body.startswith(f"{saved.loc['lastfm', 'users']:,}\n") and picture.name in slide.body


GOOD_DECK = "\n".join(
    [
        "# Week 1\n```{image} map.png\n:alt: The map of the course\n```\nNotes: Hello.",
        *(f"## Point {number}\n$$x = {number}$$\nNotes: Say {number}." for number in range(10)),
        *(f"## {kind}: {name}\nNotes: Ask." for name in "AB" for kind in ("Question", "Answer")),
    ]
)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("## Point 3\n", "", "14 slides"),
        ("The map of the course", "A cat", "does not open with the map"),
        ("Notes: Say 3.", "", "no notes"),
        ("Say 3.", r"Say $\alpha$.", "LaTeX"),
        ("Point 3", "Point 4", "same title"),
        ("$$x = 3$$", "$$x = 3$$\n\n| a |\n|---|\n| 1 |", "more than one"),
        ("$$x = 3$$", "word " * 61, "61 words"),
        ("Question: B", "B", "1 questions"),
        ("Answer: A", "A", "answer on the next slide"),
    ],
)
def test_each_rule_of_a_deck_can_be_broken(site_module, old, new, message):
    rules = site_module("deck_text")
    assert not list(rules.faults_of_deck(rules.slides_in(GOOD_DECK)))
    broken = rules.slides_in(GOOD_DECK.replace(old, new))
    assert message in "\n".join(rules.faults_of_deck(broken))


def test_a_formula_s_size_does_not_depend_on_when_the_text_s_font_loads(page):
    page.route(lambda url: url.startswith("file:"), lambda route: route.continue_())
    page.route("**/source-sans*/*.{woff,ttf,eot}", lambda route: route.abort())
    page.goto((DECKS / "week_07.html").as_uri())
    expect(page.locator(".math:not(:has(mjx-container))")).to_have_count(0)
    sizes = page.locator("mjx-container").evaluate_all("all => all.map(each => each.style.fontSize)")
    assert set(sizes) == {"110%"}
