"""Sphinx settings for the slides."""

extensions = ["myst_parser", "sphinx_revealjs", "sphinx-mathjax-offline"]
myst_enable_extensions = ["dollarmath"]
root_doc = "week_01"
suppress_warnings = ["toc.not_included"]
revealjs_static_path = ["static"]
revealjs_style_theme = "white"
revealjs_css_files = ["deck.css"]
revealjs_script_conf = {"width": 1280, "height": 720, "hash": True, "slideNumber": True, "transition": "none"}
revealjs_script_plugins = [{"name": "RevealNotes", "src": "revealjs/plugin/notes/notes.js"}]
