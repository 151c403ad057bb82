"""Sphinx settings for the slides."""

extensions = ["myst_parser", "sphinx_revealjs", "sphinx-mathjax-offline"]
myst_enable_extensions = ["dollarmath"]
suppress_warnings = ["toc.not_included"]
html_scaled_image_link = False
revealjs_static_path = ["static", "../licensed"]
revealjs_style_theme = "white"
revealjs_css_files = ["deck.css"]
revealjs_script_conf = {
    "width": 1280,
    "height": 720,
    "margin": 0,  # so that a pixel of a slide is a pixel of a screen of that size
    "center": False,
    "controls": False,
    "hash": True,
    "slideNumber": "c",
    "transition": "none",
}
revealjs_script_plugins = [{"name": "RevealNotes", "src": "revealjs/plugin/notes/notes.js"}]
# MathJax would size formulas by the text's font, and make them too wide whenever that font loads late.
mathjax3_config = {"chtml": {"matchFontHeight": False, "scale": 1.1}}
