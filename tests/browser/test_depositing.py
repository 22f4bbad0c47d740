"""The form."""

import pytest

from support.browser import row, serious_findings
from support.owner import eventually
from support.web import essay, page

pytestmark = pytest.mark.real


def test_deposits_by_the_page_become_notes(owner, web, served, tab):
    asked = []
    tab.on("request", lambda request: asked.append(request.url))
    title = "Bees <img src=x onerror=alert(1)>"
    tab.get_by_label("Why you keep it").fill("for the talk")
    tab.get_by_label("Paste a link").fill(web.serve("/", page(title.replace("<", "&lt;"), "a")))
    tab.keyboard.press("Enter")
    row(tab, web.host, "waiting")
    dropped = tab.evaluate_handle(
        "x => { const t = new DataTransfer(); t.items.add(new File([x], 'w.md')); return t }",
        essay("Wasps"),
    )
    tab.dispatch_event("body", "drop", {"dataTransfer": dropped})
    junk = {"name": "junk.bin", "mimeType": "x/y", "buffer": bytes(range(256))}
    tab.set_input_files("#files", junk)
    tab.keyboard.press("Enter")
    row(tab, "junk.bin", "waiting")

    owner.run()
    row(tab, "Wasps", "filed")
    assert "unsupported" in row(tab, "junk.bin", "held").inner_text()
    row(tab, "junk.bin", "held").get_by_role("button", name="Dismiss").click()
    row(tab, "junk.bin", "dismissed")
    assert owner.kinds() == ["dismissed"]
    assert {each.door for each in owner.outcomes()} == {"page"}

    tab.get_by_label("Search").fill("talk")
    tab.get_by_role("link", name="Wasps").wait_for(state="detached")
    tab.get_by_role("link", name=title).click()
    tab.get_by_role("heading", name="Key points").wait_for()
    assert "for the talk" in tab.inner_text("#note") and not tab.locator("main img").count()
    assert all(url.startswith(f"{served.url}/") for url in asked)
    assert served.token not in tab.url and tab.context.cookies() == []


def test_french_phone_is_asked_for_the_link_and_then_fits(new_context, owner, served):
    owner.add_link("http://127.0.0.1:1/" + "long" * 40)
    tab = new_context(locale="fr-FR", viewport={"width": 320, "height": 640}).new_page()
    tab.goto(served.url)
    tab.get_by_text("ouvrez le lien").wait_for()
    # In Firefox, Enter after `fill` gives no change event.
    tab.get_by_label("collez ce lien").press_sequentially(served.link)
    tab.keyboard.press("Enter")
    row(tab, "en attente", "waiting")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 320  # a scroll bar takes some


def test_the_first_screen_is_accessible(tab):
    assert serious_findings(tab) == []
    tab.evaluate("document.body.append(document.createElement('button'))")
    assert [finding[0] for finding in serious_findings(tab)] == ["button-name"]


def text_file(name):
    return {"name": name, "mimeType": "text/markdown", "buffer": essay(name).encode()}


def test_nothing_added_during_a_send_is_wiped(owner, tab):
    tab.evaluate("""() => {
        const send = fetch;
        window.fetch = async (path, options) => {
            if (options.method === "POST") await new Promise((...ends) => { window.ends = ends; });
            return send(path, options);
        };
    }""")

    def form():
        return tab.input_value("#text"), tab.input_value("#why"), tab.inner_text("#chosen").split()

    def add(name):
        tab.fill("#text", f"{name} words")
        tab.fill("#why", name)
        tab.set_input_files("#files", text_file(f"{name}.md"))

    def send_and_add(name):
        tab.evaluate("window.ends = null")
        tab.click("#send")
        add(name)
        eventually(lambda: tab.evaluate("Boolean(window.ends)"))

    add("first")
    send_and_add("second")
    tab.evaluate("ends[0]()")
    tab.get_by_text("What you added meanwhile is not sent yet").wait_for()
    assert form() == ("second words", "second", ["second.md", "×"])
    assert [item.deposit.why for item in owner.status().items] == ["first", "first"]

    send_and_add("third")
    tab.evaluate("ends[1](new TypeError())")
    tab.get_by_text("retenu does not answer").wait_for()
    files = ["second.md", "×", "third.md", "×"]
    assert form() == ("second words\nthird words", "second; third", files)


def drop_folder(tab, folder):
    if tab.context.browser.browser_type.name == "chromium":
        session = tab.context.new_cdp_session(tab)
        data = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": kind, "x": 9, "y": 9, "data": data})
        return

    # Firefox cannot be told to drag from the disk, so its entries are imitated.
    def tree(path):
        inside = [tree(each) for each in path.iterdir()] if path.is_dir() else path.read_text()
        return [path.name, inside]

    imitate = """tree => {
        const entry = ([name, inside]) => ({
            name,
            isDirectory: Array.isArray(inside),
            file: give => give(new File([inside], name)),
            createReader: () => ({ readEntries: give => give(inside.splice(0, 50).map(entry)) }),
        });
        DataTransferItem.prototype.webkitGetAsEntry = () => entry(tree);
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([], tree[0]));
        document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    tab.evaluate(imitate, tree(folder))


def test_dropped_folder_gives_its_files_or_says_what_to_do(owner, tab, tmp_path):
    folder = tmp_path / "papers"
    (folder / "inner").mkdir(parents=True)
    (folder / ".DS_Store").write_text("hidden")
    (folder / "empty.txt").touch()
    drop_folder(tab, folder)
    tab.get_by_text("The folder papers has no file to deposit").wait_for()

    (folder / "bees.md").write_text(essay("Bees"))
    (folder / "inner/wasps.md").write_text(essay("Wasps"))
    drop_folder(tab, folder)
    tab.locator("#chosen li").nth(1).wait_for()
    tab.keyboard.press("Enter")
    row(tab, "wasps.md", "waiting")
    assert sorted(item.name for item in owner.status().items) == ["bees.md", "wasps.md"]

    for number in range(120):
        (folder / f"{number}.txt").write_text("words")
    drop_folder(tab, folder)
    tab.get_by_text("100 files at most").wait_for()


def test_file_removed_after_it_was_chosen_is_named(tab, tmp_path):
    path = tmp_path / "gone.md"
    path.write_text(essay("Bees"))
    tab.set_input_files("#files", path)
    tab.locator("#chosen li").wait_for()
    path.unlink()
    tab.click("#send")
    tab.get_by_text("gone.md cannot be read").wait_for()


def test_short_pasted_list_keeps_its_lines(owner, served, tab):
    lines = "Shopping\neggs\nmilk\nflour"
    tab.fill("#text", lines)
    tab.keyboard.press("Control+Enter")
    row(tab, "Shopping", "waiting")
    owner.run()
    tab.goto(f"{served.url}/#note={owner.outcomes()[0].id}")
    assert tab.inner_text(".note-summary") == lines
    assert lines.replace("\n", "\n\n") in owner.notes()[0].read_text()
