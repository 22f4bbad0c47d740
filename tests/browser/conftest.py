"""A test that uses these fixtures runs once in Chromium and once in Firefox."""

import contextlib

import pytest

from support.browser import launch

DARK_FIREFOX = {"layout.css.prefers-color-scheme.content-override": 0}


@pytest.fixture(scope="module")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def running_browsers():
    return {}


@pytest.fixture(params=["chromium", "firefox"])
def browser(request, playwright, running_browsers):
    if request.param not in running_browsers:
        running_browsers[request.param] = launch(playwright, request.param)
    return running_browsers[request.param]


@pytest.fixture
def new_context(playwright, browser):
    """Makes a fresh profile from Playwright's options. An uncaught error fails the test."""
    errors = []

    def make(locale="en-GB", **options):
        chosen = browser
        if browser.browser_type.name == "firefox" and options.get("color_scheme") == "dark":
            # Its driver ignores this option, so another Firefox is started with that preference.
            chosen = stack.enter_context(launch(playwright, "firefox", DARK_FIREFOX))
        context = stack.enter_context(chosen.new_context(locale=locale, **options))
        context.on("weberror", lambda error: errors.append(error.error))
        return context

    with contextlib.ExitStack() as stack:
        yield make
    # Firefox also reports what it refused to load, which some tests provoke. Those have no type.
    assert [error for error in errors if (error.name or "").isidentifier()] == []


@pytest.fixture
def context(new_context):
    return new_context()


@pytest.fixture
def tab(context, served):
    tab = context.new_page()
    tab.goto(served.link)
    tab.get_by_text("Nothing yet").wait_for()
    return tab
