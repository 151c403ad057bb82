"""The widgets, in JupyterLab as `pu-lib lab` opens it. The notebooks run with their quick settings."""

import os
import re
import socket
import subprocess
import sys
import time

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from playwright.sync_api import expect

from pu_study.runner.locations import source_notebooks

MINUTES = 60_000
expect.set_options(timeout=MINUTES)


@pytest.fixture
def run_in_lab(page, tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    settings = tmp_path / "settings" / "@jupyterlab" / "notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    variables = {
        "JUPYTERLAB_SETTINGS_DIR": str(tmp_path / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(tmp_path / "spaces"),
    }
    options = [
        "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", "--IdentityProvider.token=test",
        "--LabApp.expose_app_in_browser=True", "--LabApp.news_url=", "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]  # fmt: skip
    code = "import sys, pathlib, pu_study.runner.lab as lab; lab.home = pathlib.Path.cwd; lab.open_lab(sys.argv[1:])"
    servers = []

    def run(number, cells=(), wait=True):
        """Run a lesson, or other ``cells`` under its name."""
        source = next(path for path in source_notebooks() if path.name.startswith(number))
        notebook = nbformat.read(source, 4)
        notebook.cells = list(cells) or notebook.cells
        quick = notebook.metadata.get("pu_lib", {}).get("quick", {})
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs, cell.execution_count = [], None
            if "parameters" in cell.metadata.get("tags", []):
                cell.source += "".join(f"\n{name} = {value!r}" for name, value in quick.items())
        (tmp_path / "work").mkdir()
        nbformat.write(notebook, tmp_path / "work" / source.name)
        command = [sys.executable, "-c", code, *options]
        servers.append(
            subprocess.Popen(command, cwd=tmp_path, env=os.environ | variables, start_new_session=True)
        )
        for _ in range(900):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        page.goto(f"http://127.0.0.1:{port}/lab/tree/{source.name}?token=test", timeout=2 * MINUTES)
        expect(page.get_by_text("(ipykernel) | Idle")).to_be_visible(timeout=2 * MINUTES)
        # Without "void", evaluate would wait for the run with no time limit.
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        if not wait:
            return
        last_prompt = page.locator(".jp-CodeCell .jp-InputPrompt").last
        expect(last_prompt).to_have_text(re.compile(r"\[\d+\]"), timeout=3 * MINUTES)
        expect(page.locator(".jp-OutputArea", has_text="Traceback")).to_have_count(0)

    yield run
    for server in servers:
        os.killpg(server.pid, 15)
        server.wait()


@pytest.mark.parametrize("number", ["00", "04", "05_pebl_and_cikl"])
def test_each_knob_redraws_its_picture(page, run_in_lab, number):
    run_in_lab(number)
    picture, knobs = page.locator(".widget-interact img"), page.locator(".widget-interact .noUi-handle")
    knobs.first.scroll_into_view_if_needed()
    expect(page.locator(".jp-CodeCell:has(.widget-interact) img")).to_have_count(1)
    for knob in knobs.all():
        before = picture.get_attribute("src")
        knob.press("ArrowRight")
        page.wait_for_function(
            "before => ![undefined, before].includes(document.querySelector('.widget-interact img')?.src)",
            arg=before,
        )
    picture.scroll_into_view_if_needed()


NAMES = """
import pandas as pd
from pu_study.lesson import plots
from pu_study.lesson import style

figure, (ax,) = plots.panels(["Most liked"])
plots.bars(ax, pd.Series(1, ["宇多田ヒカル", "방탄소년단"]))
style.show(figure)"""


def test_any_script_plots_quietly(page, run_in_lab):
    run_in_lab("10", [new_code_cell(NAMES)])
    plot = page.locator(".jp-CodeCell .jp-Cell-outputArea").last
    expect(plot.locator("img")).to_have_count(1)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    expect(plot).to_have_text(re.compile(r"^\s*(Letters such as . show as boxes[^\n]*)?\s*$"))


KNOB = """
import matplotlib.pyplot as plt
from pu_study.lesson import style
from pu_study.lesson import knobs

def draw(n):
    print("n is", n)
    height = 1 / (3 - n)
    plt.plot([0, height])
    style.show(plt.gcf(), "A rising line")

knobs(draw, n=([1, 2, 3], 1))"""


def test_a_knob_shows_prints_and_mistakes_and_reopens_as_a_picture(page, run_in_lab, tmp_path):
    run_in_lab("00", [new_markdown_cell("[A source](references.md#steck2019)"), new_code_cell(KNOB)])
    output, knob = page.locator(".jp-CodeCell .jp-Cell-outputArea"), page.locator(".noUi-handle")
    knob.press("ArrowRight")
    expect(output).to_contain_text("n is 2")
    expect(output.locator("img")).to_have_count(1)
    knob.press("ArrowRight")
    expect(output).to_contain_text("ZeroDivisionError")
    expect(output.locator("img")).to_have_count(0)

    page.evaluate("jupyterapp.commands.execute('docmanager:save')")
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    page.goto(page.url.partition("/lab")[0] + "/lab/tree/00_why_unlabeled.ipynb")
    expect(output).to_contain_text("when you run this cell")
    expect(output.locator("img")).to_have_count(1)
    expect(output).not_to_contain_text("model not found")

    page.get_by_role("link", name="A source").click()
    expect(page.locator(".jp-MarkdownViewer").get_by_text("Embarrassingly shallow")).to_be_in_viewport()


LONG_CELL = """
import pathlib, time
import pu_lib._progress as bars
bars.DELAY_SECONDS = 0
for label in "first", "second", "last":
    for _ in bars.progress(range(2), label):
        list(bars.progress(range(2), "inner"))
        while label == "last" and not pathlib.Path("seen").exists():
            time.sleep(0.1)"""


def test_a_long_cell_has_one_bar_and_leaves_nothing(page, run_in_lab, tmp_path):
    run_in_lab("00", [new_code_cell(LONG_CELL)], wait=False)
    lines = page.locator(".jp-OutputArea-output")
    expect(lines).to_have_text([re.compile(r"^last:[^\n]*0/2[^\n]*$")])
    (tmp_path / "work" / "seen").touch()
    expect(lines).to_have_text([""])


def test_every_glossary_link_leads_to_its_term(page, run_in_lab):
    texts = (path.read_text("utf-8") for path in source_notebooks())
    terms = sorted({term for text in texts for term in re.findall(r"glossary\.md#([^)]+)", text)})
    links = " ".join(f"[go to {term}](glossary.md#{term})" for term in terms)
    run_in_lab("00", [new_markdown_cell(links), new_code_cell("1")])
    for term in terms:
        page.get_by_role("link", name=f"go to {term}", exact=True).click()
        # The heading has the same letters, but may have capitals and signs, as in precision@10.
        letters = "[- @]?".join(term.replace("-", ""))
        name = re.compile(f"^{letters}¶?$", re.IGNORECASE)
        expect(page.locator(".jp-MarkdownViewer h2", has_text=name)).to_be_in_viewport()
        page.get_by_role("tab", name="00_why_unlabeled").click()
