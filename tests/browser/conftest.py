import importlib
import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

from pu_lib._common import CHECKOUT


@pytest.fixture
def page(request):
    """A page that can reach only loopback. Its last state is saved in build/screenshots."""
    browser = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    assert browser, "Install Chromium, or set CHROMIUM to its path."
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page(
            viewport={"width": 1300, "height": 1000}
        )
        page.route(lambda url: not url.startswith("http://127.0.0.1"), lambda route: route.abort())
        yield page
        page.screenshot(path=CHECKOUT / "build" / "screenshots" / f"{request.node.name}.png")


@pytest.fixture
def site():
    """The address of the built book."""
    book = CHECKOUT / "build" / "site"
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=book)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def site_module(monkeypatch):
    """Imports a module of docs/site by its name."""
    monkeypatch.syspath_prepend(CHECKOUT / "docs" / "site")
    return importlib.import_module
