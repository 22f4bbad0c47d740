"""What a note says of its source's address, tags and completeness."""

import yaml

from support.prose import BEES
from support.web import page


def properties(note):
    return yaml.safe_load(note.split("---\n")[1])


def filed(owner, content):
    before = set(owner.notes())
    owner.add(content)
    owner.run()
    (path,) = set(owner.notes()) - before
    return path.read_text()


def test_a_clip_has_its_address_and_tags_in_its_note(owner):
    address = "https://a.example/b_(c)?d=[[e]]"
    note = filed(owner, f'---\nsource: "{address}"\ntags: [nature/insects]\n---\n{BEES}')
    assert properties(note)["source"] == "https://a.example/b_(c)?d=%5B%5Be%5D%5D"
    assert properties(note)["tags"][0] == "nature/insects"
    assert "<https://a.example/b_(c)?d=%5B%5Be%5D%5D>\n" in note


def test_a_file_that_claims_a_filed_address_does_not_revise_its_note(owner, web):
    url = web.serve("/bees", page("Why bees dance", "bees"))
    owner.add_link(url)
    owner.run()
    note = filed(owner, f"<!-- saved from url=(0030){url} -->{page('Why bees dance', 'oaks')}")
    assert properties(note)["source"] == url
    assert "Revises" not in note


def test_all_of_it_is_said_only_when_it_is_true(owner):
    assert "this is all of it" in filed(owner, "Buy two frames for the hive.")
    partly_read = filed(owner, "---\ntitle: Oaks\nrating: 4\n---\nThe oaks are in leaf.")
    assert "Part of the source was not" in partly_read
    assert "all of it" not in partly_read


def test_a_summary_that_was_cut_short_is_not_called_all_of_it(owner, edit_card):
    deposit = owner.add("Buy two frames for the hive. Then paint it.")
    owner.read()
    edit_card(deposit, (), {"summary": "Buy two frames for the hive."})
    owner.file()
    note = owner.notes()[0].read_text()
    assert "only the beginning" in note
    assert "all of it" not in note
