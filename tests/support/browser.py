"""Real browsers for the tests in tests/browser, and what those tests share."""

import os
import shutil
from pathlib import Path

AXE = Path(__file__).parents[2] / ".parts/axe/node_modules/axe-core/axe.min.js"

CHROMIUM_FLAGS = """--disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync"""
# Playwright turns off updates and telemetry. These stop the rest of Firefox's own requests.
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "dom.push.connection.enabled": False,
    "browser.region.network.url": "",
    "browser.topsites.contile.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    # This panel would take the keyboard from the page after a download.
    "browser.download.alwaysOpenPanel": False,
    "browser.download.panel.shown": True,
}


def program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, f"these tests need {names[0]}"
    return path


def chromium_options():
    return {
        "executable_path": program("chromium", "chromium-browser"),
        "args": CHROMIUM_FLAGS.split(),
        "chromium_sandbox": os.geteuid() != 0,  # without it, Playwright passes --no-sandbox
    }


def launch(playwright, name, firefox_preferences=None):
    if name == "chromium":
        return playwright.chromium.launch(**chromium_options())
    # This channel drives a stock Firefox, by WebDriver BiDi.
    return playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=program("firefox-esr", "firefox"),
        firefox_user_prefs=FIREFOX_PREFERENCES | (firefox_preferences or {}),
    )


def row(tab, title, state):
    rows = "#rows li" if state == "filed" else f"#pending li:has(.state.{state})"
    found = tab.locator(rows, has_text=title)
    found.wait_for()
    return found


def serious_findings(tab):
    """What axe-core finds serious or critical in the tab as it is now."""
    assert AXE.exists(), "these tests need axe-core: run `make parts`"
    tab.evaluate(f"() => {{ {AXE.read_text()} }}")
    return [
        (violation["id"], node["html"], node["failureSummary"])
        for violation in tab.evaluate("axe.run().then(results => results.violations)")
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
