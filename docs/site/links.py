"""Checking that each link within the book leads to a file, and to a place in it. Other sites are not visited."""

from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Page(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.ids: set[str | None] = {""}
        self.links: set[str] = set()
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.ids.add(dict(attrs).get("id"))
        self.links.update(value for name, value in attrs if name in ("href", "src") and value)


def broken_links(site: Path) -> list[str]:
    site = site.resolve()
    pages = {
        path: Page(path) for path in site.rglob("*.html") if "_static" not in path.relative_to(site).parts
    }
    broken = []
    for path, page in pages.items():
        for link in sorted(page.links):
            if (parts := urlsplit(link)).scheme or parts.netloc:
                continue
            target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
            is_there = target.is_file() and target.is_relative_to(site)
            if not is_there or (target in pages and unquote(parts.fragment) not in pages[target].ids):
                broken.append(f"{path.relative_to(site)}: broken link {link}")
    return broken
