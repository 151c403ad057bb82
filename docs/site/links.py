"""Checking that each link within the book leads to a file, and to a place in it. Other sites are not visited."""

from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Page(HTMLParser):
    """The links on one page, and the ids of the places in it to which a link can lead."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.ids = {""}  # a link with no place leads to the top
        self.links: set[str] = set()
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if value and name == "id":
                self.ids.add(value)
            elif value and name in ("href", "src"):
                self.links.add(value)


def is_broken(link: str, path: Path, pages: dict[Path, Page], site: Path) -> bool:
    """Tell whether a link on the page at ``path`` leads to a file or a place that the book lacks."""
    parts = urlsplit(link)
    leads_to_another_site = parts.scheme or parts.netloc
    if leads_to_another_site:
        return False
    target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
    if not target.is_file() or not target.is_relative_to(site):
        return True
    return target in pages and unquote(parts.fragment) not in pages[target].ids


def broken_links(site: Path) -> list[str]:
    """Return a message for each broken link in the built book."""
    site = site.resolve()
    pages = {}
    for path in site.rglob("*.html"):
        belongs_to_the_theme = "_static" in path.relative_to(site).parts
        if not belongs_to_the_theme:
            pages[path] = Page(path)

    messages = []
    for path, page in pages.items():
        for link in sorted(page.links):
            if is_broken(link, path, pages, site):
                messages.append(f"{path.relative_to(site)}: broken link {link}")
    return messages
