"""Sphinx settings. The notebooks are shown with their committed outputs, and are not run."""

import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE))

project = "PU learning for recommenders"
copyright = "the pu-lib contributors, MIT licence"
author = ""
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx-mathjax-offline",
    "sphinxcontrib.bibtex",
    "sphinx_copybutton",
    "glossary_terms",
    "page_fixes",
]
exclude_patterns = ["notebooks/assignments", "notebooks/start_here.md"]  # downloads, and part of index.md

nb_execution_mode = "off"
nb_render_markdown_format = "myst"
myst_enable_extensions = ["attrs_block", "dollarmath"]
myst_heading_anchors = 3
add_module_names = False
toc_object_entries_show_parents = "hide"
autodoc_typehints = "none"
napoleon_custom_sections = [("Attributes", "params_style")]  # keeps the underscore of coef_
# scikit-learn adds these to every estimator, with links into its own manual.
autodoc_default_options = {"exclude-members": "get_metadata_routing, set_fit_request, set_score_request"}

# The copy button is on code, and not on a cell's output. It leaves out prompts, outputs and tracebacks.
copybutton_selector = "div:not(.output) > div.highlight pre"
copybutton_exclude = ".linenos, .gp, .go, .gt, .gr"

bibtex_bibfiles = [str(HERE / "references.bib")]
bibtex_default_style = "plain"
bibtex_cite_id = "{key}"

html_theme = "sphinx_book_theme"
html_title = project
html_theme_options: dict[str, list[str]] = {"navbar_persistent": []}  # the sidebar has a search box already
html_static_path = ["static", "licensed"]  # MathJax's package lacks its licence
html_css_files = ["book.css"]
html_js_files = ["book.js", "search.js"]
