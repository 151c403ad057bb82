"""`make site`: gather the pages in the checkout's own layout, so that their links hold, and run Sphinx."""

import shutil
import sys
from pathlib import Path

from sphinx.cmd.build import main as sphinx

import pu_lib

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PAGES = ["notebooks/[0-9]*.ipynb", "docs/*.md", "figures/*.png"]


def api_reference() -> str:
    entries = [
        f".. autoclass:: pu_lib.{name}\n   :members:\n   :inherited-members: BaseEstimator, ClassifierMixin\n"
        if isinstance(getattr(pu_lib, name), type)
        else f".. autofunction:: pu_lib.{name}\n"
        for name in pu_lib.__all__
    ]
    return "\n".join(["API reference\n=============\n", *entries])


def build(source: Path, site: Path) -> int:
    for folder in source, site:
        shutil.rmtree(folder, ignore_errors=True)
    for path in (path for pattern in PAGES for path in ROOT.glob(pattern)):
        copy = source / path.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    front_page = (ROOT / "README.md").read_text("utf-8") + (HERE / "contents.md").read_text("utf-8")
    (source / "index.md").write_text(front_page, encoding="utf-8")
    (source / "docs" / "api.rst").write_text(api_reference(), encoding="utf-8")
    caches = str(source / "_doctrees")
    failed = sphinx(["--quiet", "--fail-on-warning", "-c", str(HERE), "-d", caches, str(source), str(site)])
    if not failed:
        print("Open", site / "index.html")
    return failed


if __name__ == "__main__":
    sys.exit(build(ROOT / "build" / "site-source", ROOT / "build" / "site"))
