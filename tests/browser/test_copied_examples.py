"""Each example of the API reference runs at the plain Python prompt, as the book's copy button gives it."""

import code
import sys

import pytest
import yaml

from pu_lib._common import CHECKOUT

GROUPS = yaml.safe_load((CHECKOUT / "docs" / "site" / "api_groups.yml").read_text("utf-8"))


class Prompt(code.InteractiveConsole):
    """Python's plain prompt, at which an empty line ends a block. It keeps its errors in a list."""

    def __init__(self):
        super().__init__({"__name__": "__main__"})
        self.errors = []

    def showtraceback(self, *_, **__):
        self.errors.append(repr(sys.exception()))

    showsyntaxerror = showtraceback

    def paste(self, text):
        """Type the text line by line, and press Enter once more."""
        for line in [*text.splitlines(), ""]:
            self.push(line)


def copied_from(page, block):
    """Press a block's copy button, and return what is then on the clipboard."""
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("navigator.clipboard.writeText('')")
    block.hover()
    block.locator("button.copybtn").click()
    return page.evaluate("navigator.clipboard.readText()")


def test_the_prompt_refuses_an_empty_line_within_a_class():
    prompt = Prompt()
    prompt.paste("class A:\n    x = 1\n\n    y = 2")
    assert "IndentationError" in prompt.errors[0]


@pytest.mark.parametrize("group", GROUPS)
def test_every_example_runs_as_it_is_copied(page, site, group, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page.goto(f"{site}/docs/api-{group}.html")
    for name in GROUPS[group]["names"]:
        if name.startswith("load_"):
            request.getfixturevalue("real_data")
        blocks = page.locator(f"dl.py:has(> dt[id='pu_lib.{name}']) div.highlight:has(.gp)").all()
        assert blocks, f"{name} has no example"
        prompt = Prompt()
        for block in blocks:
            text = copied_from(page, block)
            assert text and ">>>" not in text
            prompt.paste(text)
        errors_shown = sum(block.locator(".gt").count() for block in blocks)
        assert len(prompt.errors) == errors_shown, f"{name}: {prompt.errors}"


def test_the_button_leaves_out_prompts_and_output(page, site):
    page.goto(f"{site}/README.html")
    block = page.locator("div.highlight:has(.gp):has(.go)").first
    lines = block.locator("pre").inner_text().splitlines()
    typed = [line[4:] for line in lines if line.startswith((">>> ", "... "))]
    assert len(typed) < len(lines)
    assert [line for line in copied_from(page, block).splitlines() if line] == typed
