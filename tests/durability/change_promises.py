"""What must be true of a home once its amendments, redos, forgets and restores are done."""

import re
from collections import Counter
from urllib.parse import unquote

from durability import promises
from durability.editor import copies_of, notes_with

from retenu.home.signs_of_use import markdown_files, note_id
from retenu.system.durable import is_scratch
from support.forgetting import assert_sound


def all_bytes(folder):
    return b"\0".join(promises.bytes_in(folder))


def nothing_typed_is_lost(owner, editor):
    """True at any instant, though a line may then be in a hidden file."""
    kept = all_bytes(owner.home.vault) + all_bytes(owner.home.forgotten)
    for lines in (*editor.typed.values(), *editor.typed_in_copy.values()):
        assert not [line for line in lines if line not in kept]


def no_second_note(owner):
    counts = Counter(map(note_id, markdown_files(owner.home.vault)))
    assert not [id for id, count in counts.items() if id and count > 1], counts


def note_is_whole(owner, editor, id, words=()):
    """It holds all that was typed and these words, and its links lead to its own files."""
    (note,) = notes_with(owner, id)
    content = note.read_bytes()
    assert not [line for line in editor.typed.get(id, ()) if line not in content], content
    assert not [word for word in words if word.encode() not in content], content
    markers = re.findall(rb"<!-- retenu \S+ -->", content)
    assert len(markers) == len(set(markers)) or b"## Saved while" in content, content
    copies = copies_of(owner, id)
    in_copies = b"".join(path.read_bytes() for path in copies)
    assert not [line for line in editor.typed_in_copy.get(id, ()) if line not in in_copies]
    if id in editor.moved:
        return
    for target, anchor in re.findall(r"\]\(([^:#)]+)(?:#(\^[^)]+))?[#)]", content.decode()):
        if "sources/" not in target:  # an earlier note, which the owner may have moved
            continue
        path = (note.parent / unquote(target)).resolve()
        assert path.is_file(), f"{target} is missing"
        assert path in copies or not path.name.endswith("(source).md"), f"{target} is another's"
        if anchor and b"## Saved while" not in content:
            assert anchor in path.read_text(), f"{target} has no {anchor}"


def note_is_forgotten(owner, id):
    assert notes_with(owner, id) == copies_of(owner, id) == []
    assert [each.kind for each in owner.outcomes() if each.id == id] == ["forgotten"]


def home_is_tidy(owner):
    home = owner.home
    no_second_note(owner)
    assert not promises.visible(home.changes)
    hidden = [x for x in home.vault.rglob(".*") if not is_scratch(x.name)]
    assert not hidden and not list(home.ledger.parent.glob("replaced/*.json")), hidden
    promises.nothing_is_left(owner)
    assert_sound(owner)
