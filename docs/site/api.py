"""The API reference: an introduction that lists every public name by its job, and a page for each job."""

import inspect
from pathlib import Path

import yaml

import pu_lib

HERE = Path(__file__).resolve().parent
GROUPS = yaml.safe_load((HERE / "api_groups.yml").read_text("utf-8"))


def names_in_no_group() -> list[str]:
    return sorted(set(pu_lib.__all__).difference(*(group["names"] for group in GROUPS.values())))


def entry(name: str) -> str:
    if not isinstance(getattr(pu_lib, name), type):
        return f".. autofunction:: pu_lib.{name}\n"
    not_ours = "BaseEstimator, ClassifierMixin, BaseException"
    return f".. autoclass:: pu_lib.{name}\n   :members:\n   :inherited-members: {not_ours}\n"


def row(name: str) -> str:
    summary = " ".join((inspect.getdoc(getattr(pu_lib, name)) or "").partition("\n\n")[0].split())
    return f"- {{py:obj}}`~pu_lib.{name}`: {summary}"


def api_pages() -> dict[str, str]:
    """The text of each page, by its path in the book."""
    pages, overview = {}, [(HERE / "api.md").read_text("utf-8")]
    for page, group in GROUPS.items():
        names = [name for name in group["names"] if name in pu_lib.__all__]
        opening = f"{group['title']}\n\n{group['about']}\n\n" + "\n".join(map(row, names)) + "\n"
        overview.append(f"## {opening}")
        entries = "\n".join(map(entry, names))
        pages[f"docs/api-{page}.md"] = f"# {opening}\n```{{eval-rst}}\n{entries}```\n"
    contents = "\n".join(["```{toctree}\n:hidden:\n", *(f"api-{page}" for page in GROUPS), "```\n"])
    return pages | {"docs/api.md": "\n".join([*overview, contents])}
