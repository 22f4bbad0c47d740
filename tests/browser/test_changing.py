"""Changing a note from its view, and highlighting its source."""

import pytest
from playwright.sync_api import expect

from support.web import essay

pytestmark = pytest.mark.real


@pytest.fixture
def id(owner, tab):  # `tab` comes first, since it waits for an empty library
    id = owner.add(essay("Bees"), "bees.md").id
    owner.run()
    return id


def button(tab, name):
    return tab.get_by_role("button", name=name, exact=True)


def carry_out(owner, tab):
    tab.locator(".changes", has_text="Pending").wait_for()
    owner.run()
    expect(tab.locator(".changes")).not_to_contain_text("Pending")


def test_a_note_is_redone_and_a_deleted_one_is_brought_back(owner, id, served, tab):
    tab.goto(f"{served.url}/#note={id}")
    button(tab, "Redo").click()
    tab.get_by_text("Pending: reading it again.").wait_for()
    assert [item.redoes for item in owner.status().items] == [id]
    carry_out(owner, tab)
    expect(button(tab, "Bring it back")).to_have_count(0)

    [note] = owner.notes()
    note.unlink()
    tab.reload()
    button(tab, "Bring it back").click()
    carry_out(owner, tab)
    expect(tab.locator(".changes")).to_have_text("Done. The note is up to date.")
    expect(button(tab, "Bring it back")).to_have_count(0)
    assert owner.notes() == [note]


def double_click(control):
    """Firefox's driver gives each click of `dblclick()` a count of 1, unlike a real mouse."""
    control.evaluate("""control => [1, 2].forEach(detail => control.dispatchEvent(
        new MouseEvent("click", { detail, bubbles: true, cancelable: true })))""")


def test_a_double_click_asks_for_one_change(owner, id, served, tab):
    tab.goto(f"{served.url}/#note={id}")
    button(tab, "Edit").click()
    tab.get_by_label("Title").fill("Hives")
    double_click(button(tab, "Save"))
    button(tab, "Save").wait_for(state="detached")
    double_click(button(tab, "Redo"))
    tab.get_by_text("Pending: reading it again.").wait_for()
    assert len(owner.status().items) == 2


def test_the_tab_follows_a_new_title_and_drops_a_forgotten_one(owner, id, served, tab):
    tab.goto(f"{served.url}/#note={id}")
    button(tab, "Edit").click()
    tab.get_by_label("Title").fill("Hives")
    tab.keyboard.press("Enter")
    carry_out(owner, tab)
    expect(tab).to_have_title("Hives · retenu")
    button(tab, "Forget").click()
    carry_out(owner, tab)
    expect(tab).to_have_title("This note is forgotten · retenu")


def drag_over(tab, words):
    first, last = tab.locator(".source").evaluate(
        """(text, words) => {
            const run = [...text.querySelectorAll("[data-at]")]
                .find(each => each.textContent.includes(words));
            const range = new Range(), start = run.textContent.indexOf(words);
            range.setStart(run.firstChild, start);
            range.setEnd(run.firstChild, start + words.length);
            const boxes = [...range.getClientRects()];
            return [boxes[0].toJSON(), boxes.at(-1).toJSON()];
        }""",
        words,
    )
    tab.mouse.move(first["left"] + 1, first["top"] + first["height"] / 2)
    tab.mouse.down()
    tab.mouse.move(last["right"] - 1, last["top"] + last["height"] / 2, steps=3)
    tab.mouse.up()


def test_a_passage_selected_by_mouse_outlives_the_highlight_before_it(owner, served, tab):
    passages = ["Smoke calms the hive", "пчёлы танцуют на сотах"]
    id = owner.add(f"# Bees\n\n{passages[0]} for an hour. A 🐝 and 🐝 {passages[1]} all day.").id
    owner.run()
    tab.goto(f"{served.url}/#source={id}")
    drag_over(tab, passages[0])
    button(tab, "Highlight").click()
    button(tab, "Highlight").wait_for(state="hidden")
    drag_over(tab, passages[1])
    carry_out(owner, tab)
    assert tab.evaluate("String(getSelection())") == passages[1]
    button(tab, "Highlight").click()
    carry_out(owner, tab)
    expect(tab.locator("mark.highlight")).to_have_text(passages)


def test_the_keys_start_from_the_sentence_that_a_key_point_opened(owner, id, served, tab):
    tab.goto(f"{served.url}/#note={id}")
    tab.locator(".passage a").last.press("Enter")
    expect(tab.locator("mark.target")).to_be_focused()
    sentence = tab.locator("mark.target").inner_text()
    tab.keyboard.press("ArrowRight")
    tab.keyboard.press("Enter")
    carry_out(owner, tab)
    expect(tab.locator("mark.highlight")).to_have_text(sentence)
