"""Make the pictures of reports and sweeps here. It needs the `long` extra, and Chromium."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from adaline_sim import Selection, run, run_filter, sweep
from adaline_sim.commands.sweep import PLOT_NAME

HERE = Path(__file__).parent
QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync")
EXCERPT = """
    #findings, #details, #reproduce, footer, figcaption p { display: none }
    #charts { grid-template-columns: repeat(3, 1fr); column-gap: 1rem }
    body { max-width: none; padding: 1.1rem 1.3rem }
"""


def photograph(page_file: Path, picture: Path, hidden: str = "") -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1080, "height": 800}, device_scale_factor=1.5)
        page.goto(page_file.as_uri())
        page.add_style_tag(content=EXCERPT + f"{hidden} {{ display: none }}" * bool(hidden))
        page.locator("body").screenshot(path=picture)


def make_report(scratch: Path) -> None:
    run("breast-cancer", split=0.25, report=scratch / "report.html")
    photograph(scratch / "report.html", HERE / "report.png", "figure:nth-child(2)")


def make_filter(scratch: Path) -> None:
    noise = np.random.default_rng(0).normal(size=8000) / 10
    mixed = np.sin(np.arange(8000) / 3) / 50 + np.convolve(noise, [0.5, -0.3, 0.1])[:8000]
    run_filter(noise, mixed, taps=8, report=scratch / "filter.html")
    photograph(scratch / "filter.html", HERE / "filter.png", "header")


def make_sweep(scratch: Path) -> None:
    sweep("iris", Selection(classes="versicolor,virginica"), out=scratch)
    shutil.copyfile(scratch / PLOT_NAME, HERE / "sweep.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make_report(Path(folder))
        make_filter(Path(folder))
        make_sweep(Path(folder))
