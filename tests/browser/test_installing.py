"""The page as an installed application, and what is shared with it."""

import pytest

from support.browser import chromium_options, row
from support.web import essay, page

pytestmark = pytest.mark.real

# What a share sheet does: it posts a form to the address in the manifest.
SHARE = """({ target, fields, file }) => {
    const form = Object.assign(document.createElement("form"), target);
    const add = properties => form.appendChild(
        Object.assign(document.createElement("input"), properties));
    for (const [name, value] of Object.entries(fields)) add({ name, value });
    const transfer = new DataTransfer();
    if (file) transfer.items.add(new File([file], "wasps.md"));
    add({ name: "file", type: "file", files: transfer.files });
    document.body.appendChild(form).submit();
}"""


def test_chromium_finds_the_page_installable(playwright, served, tmp_path):
    # Nothing can be installed from the private profiles of the other tests.
    launch = playwright.chromium.launch_persistent_context
    with launch(tmp_path / "profile", **chromium_options()) as profile:
        tab = profile.new_page()
        session = profile.new_cdp_session(tab)
        tab.goto(f"{served.url}/icon-192.png")
        assert session.send("Page.getInstallabilityErrors")["installabilityErrors"]
        tab.goto(served.link)
        assert session.send("Page.getInstallabilityErrors")["installabilityErrors"] == []
        assert session.send("Page.getAppManifest")["errors"] == []


def test_share_only_fills_the_form_even_from_another_site(owner, web, served, tab):
    declared = served.get("/manifest.webmanifest").json()["share_target"]
    target = {key: declared[key] for key in ("method", "enctype")}
    target["action"] = f"{served.url}/{declared['action']}"
    url = web.serve("/", page("Bees"))
    tab.evaluate("navigator.serviceWorker.ready.then(() => {})")

    def share(file=None, **fields):
        tab.goto(url)
        tab.evaluate(SHARE, {"target": target, "fields": fields, "file": file})
        tab.get_by_text("This was shared with retenu").wait_for()
        assert owner.left() == []
        return tab.input_value("#text"), tab.locator("#chosen li").all_inner_texts()

    assert share(title="Bees", text=url) == (url, [])
    assert share(title="Bees", url=url, file=essay("Wasps")) == (url, ["wasps.md ×"])
    tab.click("#send")
    row(tab, "wasps.md", "waiting")
    assert owner.kinds() == ["filed", "filed"]
    assert tab.evaluate("caches.keys()") == [] and "shared" not in tab.url
