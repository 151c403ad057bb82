"""Write notebooks/references.md from references.bib, for those who read in JupyterLab or on a git host.

Its headings are the keys, so that ``references.md#elkan2008`` leads to the work there as in the book.
"""

import re
from pathlib import Path

from pybtex.database import parse_file
from pybtex.style.formatting.plain import Style

HERE = Path(__file__).resolve().parent
PAGE = HERE.parent.parent / "notebooks" / "references.md"


def references_page() -> str:
    """Return the page's Markdown, with the works in the order of their keys."""
    parts = ["# References\n\n<!-- Written by docs/site/references.py. -->\n"]
    entries = parse_file(HERE / "references.bib").entries
    for key, entry in sorted(entries.items()):
        formatted = Style().format_entry(key, entry)
        text = formatted.text.render_as("text")
        with_link = re.sub(r"doi:(\S+)\.$", r"<https://doi.org/\1>", text)
        parts.append(f"## {key}\n\n{with_link}\n")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(references_page(), encoding="utf-8", newline="\n")
