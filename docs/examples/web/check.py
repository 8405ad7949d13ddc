"""Usage: check.py SITE_FOLDER

Plays the page in headless Chromium, and checks its pixels, figures, switch and console. Then it
plants faults in the browser, each of which the same check must catch.
"""

import sys
import threading
from pathlib import Path
from typing import Any

from chromium import Browser, open_browser
from serve import open_server

PROLOGUE = Path(__file__).with_name("check.js").read_text()
MOST_ROUNDS = 100
GL = "WebGL2RenderingContext.prototype"
# What to plant, and what the check must then say.
FAULTS = {
    "dropped copies": (f"{GL}.copyTexSubImage2D = () => {{}}", "wrong pixels"),
    "a WebGL error": (f"{GL}.clear = function () {{ this.enable(0); }}", "INVALID_ENUM"),
    "a console error": ("console.error('planted')", "console: planted"),
    "a hidden canvas": ("onload = () => canvas.style.opacity = 0", "the screenshot"),
    "a dead switch": ("addEventListener('change', (e) => e.stopPropagation(), true)",
                      "sprites moved with"),
    "no WebGL 2": ("HTMLCanvasElement.prototype.getContext = () => null", "offers no WebGL 2"),
}


class Wrong(Exception):
    pass


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise Wrong(otherwise)


class Battle:
    def __init__(self, browser: Browser) -> None:
        self.browser = browser
        self.pixels = 0

    def play(self, pictures: int = 5) -> Any:
        figures = self.browser.evaluate(f"play({pictures})")
        require("problem" not in figures, figures.get("problem"))
        wrong, checked = self.browser.evaluate("checkPixels()")
        self.check_console()
        require(checked > 0 and wrong == 0, f"{wrong} wrong pixels of {checked}")
        self.pixels += checked
        require(figures["pages"] == figures["open"], f"the pages are miscounted: {figures}")
        megabytes = round(figures["pages"] * 512 * 512 * 4 / 1e6, 1)
        require(figures["megabytes"] == megabytes, f"the megabytes are wrong: {figures}")
        return figures

    def play_until_moved(self, moves: int) -> Any:
        for _ in range(MOST_ROUNDS):
            if (figures := self.play())["moved"] >= moves:
                return figures
        raise Wrong(f"fewer than {moves} sprites moved")

    def check_console(self) -> None:
        # WebGL reports its errors as warnings. Reading the canvas back earns this one.
        lines = [line for line in self.browser.console if "GPU stall due to ReadPixels" not in line]
        require(not lines, "console: " + "\n".join(lines[:3]))

    def check_screenshot(self) -> None:
        png = self.browser.call("Page.captureScreenshot")["data"]
        field, opened, closed = (
            self.browser.evaluate(f"brightShares('{png}', '{selector}')")
            for selector in ("#field", "#atlas .open", "#atlas div:not(.open)")
        )
        require(field[0] > 0.02 and max(opened) > 0.2 and not any(closed),
                f"the screenshot's field is {field} bright, and its pages {opened} and {closed}")


def check(browser: Browser, url: str, fault: str = "") -> str:
    browser.load(url, PROLOGUE + fault)
    battle = Battle(browser)
    battle.play()
    battle.check_screenshot()
    battle.play_until_moved(100)
    battle.check_screenshot()

    browser.evaluate("compaction.click()")
    moved = battle.play()["moved"]  # copies that were out have ended by now
    require(battle.play(10)["moved"] == moved, "sprites moved with compaction off")
    browser.evaluate("compaction.click()")
    figures = battle.play_until_moved(moved + 20)
    return f"{figures['moved']} moves, and 0 wrong pixels of {battle.pixels}"


def main(site: str) -> bool:
    server, url = open_server(site)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    failed = 0
    with open_browser() as browser:
        browser.call("Emulation.setDeviceMetricsOverride", width=900, height=760,
                     deviceScaleFactor=1, mobile=False)
        for name, (fault, symptom) in {"": ("", ""), **FAULTS}.items():
            try:
                said, is_right = check(browser, url, fault), not fault
            except Wrong as wrong:
                said, is_right = str(wrong), bool(fault) and symptom in str(wrong)
            title = f"caught {name}" if fault else "the page"
            print(f"{'ok' if is_right else 'FAILED':8}{title}: {said.splitlines()[0]}", flush=True)
            failed += not is_right
    print(f"{1 + len(FAULTS) - failed} passed, {failed} failed")
    return failed > 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
