"""The API reference: an introduction that lists every public name by its job, and a page for each job."""

import inspect
from pathlib import Path

import yaml

import pu_lib

HERE = Path(__file__).resolve().parent
GROUPS = yaml.safe_load((HERE / "api_groups.yml").read_text("utf-8"))
FOREIGN_BASES = "BaseEstimator, ClassifierMixin, BaseException"  # whose methods the book leaves out


def names_in_no_group() -> list[str]:
    """Return the public names that api_groups.yml has forgotten."""
    grouped = {name for group in GROUPS.values() for name in group["names"]}
    return sorted(set(pu_lib.__all__) - grouped)


def autodoc_directive(name: str) -> str:
    """Return the directive with which Sphinx shows the docstring of a class or a function."""
    if inspect.isclass(getattr(pu_lib, name)):
        return f".. autoclass:: pu_lib.{name}\n   :members:\n   :inherited-members: {FOREIGN_BASES}\n"
    return f".. autofunction:: pu_lib.{name}\n"


def list_item(name: str) -> str:
    """Return a line of a list: a link to the name, and the first paragraph of its docstring."""
    docstring = inspect.getdoc(getattr(pu_lib, name)) or ""
    first_paragraph = docstring.split("\n\n")[0]
    summary = " ".join(first_paragraph.split())
    return f"- {{py:obj}}`~pu_lib.{name}`: {summary}"


def api_pages() -> dict[str, str]:
    """Return the text of each page, by its path in the book."""
    pages = {}
    overview = [(HERE / "api.md").read_text("utf-8")]
    for page, group in GROUPS.items():
        names = [name for name in group["names"] if name in pu_lib.__all__]
        listing = "\n".join(list_item(name) for name in names)
        opening = f"{group['title']}\n\n{group['about']}\n\n{listing}\n"
        directives = "\n".join(autodoc_directive(name) for name in names)
        overview.append(f"## {opening}")
        pages[f"docs/api-{page}.md"] = f"# {opening}\n```{{eval-rst}}\n{directives}```\n"

    group_pages = "\n".join(f"api-{page}" for page in GROUPS)
    overview.append(f"```{{toctree}}\n:hidden:\n\n{group_pages}\n```\n")
    pages["docs/api.md"] = "\n".join(overview)
    return pages
