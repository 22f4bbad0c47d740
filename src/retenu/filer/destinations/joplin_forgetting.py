"""Saves a note's items in a folder and deletes them from Joplin, and creates them again."""

import json
import re
from collections.abc import Callable
from pathlib import Path

from retenu.filer.destinations.joplin_api import Api, Item
from retenu.filer.destinations.joplin_kept_items import note_id_of
from retenu.filer.destinations.joplin_update_kept_items import kept_items
from retenu.filer.destinations.vault_forgetting import make_folders
from retenu.records.outcome import Outcome
from retenu.system import durable, untrusted_files

_NOTE_FIELDS = (
    "id,parent_id,title,body,author,source_url,source,user_created_time,user_updated_time,"
    "is_todo,todo_due,todo_completed,latitude,longitude,altitude,markup_language,deleted_time"
)
_LINKED_ID = re.compile(r":/([0-9a-f]{32})")
_MERGE_HEADING = "\n\n## This note as it was when it was forgotten\n\n"


def take_out(api: Api, outcome: Outcome, folder: Path) -> None:
    make_folders(folder)
    for item in (f"notes/{note_id_of(outcome)}", *sorted(kept_items(outcome))):
        kind, id = item.split("/")
        if kind == "notes":
            _take_note_out(api, id, folder)
        elif _save_attachment(api, id, folder):
            api.delete(item)


def _take_note_out(api: Api, id: str, folder: Path) -> None:
    """It is saved again once it is in the trash, where Joplin's editor cannot change it."""
    if not _save_note(api, id, folder):
        return
    api.delete(f"notes/{id}")
    _save_note(api, id, folder)
    for tag in list(api.list_all(f"notes/{id}/tags", "id")):
        api.delete(f"tags/{tag['id']}/notes/{id}")
    # Saving takes time, so the last look comes just before the deletion.
    while (found := api.get(f"notes/{id}", "title,body")) and not _is_saved(found, id, folder):
        _save_note(api, id, folder)
    api.delete(f"notes/{id}", permanent=True)


def _is_saved(found: Item, id: str, folder: Path) -> bool:
    saved = _load(folder / f"{id}.note.json")
    return (saved["title"], saved["body"]) == (found["title"], found["body"])


def _save_note(api: Api, id: str, folder: Path) -> bool:
    note, path = api.get(f"notes/{id}", _NOTE_FIELDS), folder / f"{id}.note.json"
    if not note:
        return False
    tags = {tag["title"] for tag in api.list_all(f"notes/{id}/tags", "id,title")}
    if path.exists():  # retenu itself may have put it in the trash since, and removed its tags
        earlier = _load(path)
        tags |= set(earlier["tags"])
        note |= {key: earlier[key] for key in ("deleted_time", "user_updated_time")}
    # The owner's attachments too, since Joplin deletes in time those that no note links to.
    for linked in _LINKED_ID.findall(note["body"]):
        if not (folder / f"{linked}.resource.json").exists():
            _save_attachment(api, linked, folder)
    _publish(path, json.dumps(note | {"tags": sorted(tags)}).encode())
    return True


def _save_attachment(api: Api, id: str, folder: Path) -> bool:
    item = api.get(f"resources/{id}", "id,title,mime,file_extension")
    if item:
        _publish(folder / f"{id}.resource", api.download(f"resources/{id}/file"))
        _publish(folder / f"{id}.resource.json", json.dumps(item).encode())
    return bool(item)


def put_back(
    api: Api,
    outcome: Outcome,
    folder: Path,
    tag: Callable[[list[str], str], None],
    default_notebook: Callable[[], str],
) -> None:
    for path in sorted(folder.glob("*.resource.json")):
        item = _load(path)
        if not api.get(f"resources/{item['id']}", "id"):
            with untrusted_files.open_regular(path.with_suffix("")) as content:
                api.create("resources", item, (f"file.{item['file_extension'] or 'bin'}", content))
    the_note = note_id_of(outcome)
    for path in sorted(folder.glob("*.note.json"), key=lambda x: x.name.startswith(the_note)):
        note = _load(path)
        tag(note.pop("tags"), note["id"])
        notebook = api.get(f"folders/{note['parent_id']}", "deleted_time")
        if not notebook or notebook["deleted_time"]:
            note["parent_id"] = default_notebook()
        _put_note_back(api, note)
        path.unlink()  # or a repeat would take a later edit for another version
        durable.sync_folder(folder)


def _put_note_back(api: Api, note: Item) -> None:
    path = f"notes/{note['id']}"
    # Given a body, POST would download the pictures that the owner linked to. PUT does not.
    api.create("notes", note | {"body": "", "deleted_time": 0})
    body = (api.get(path, "body") or {}).get("body", "")
    if body:  # another device has brought it back, perhaps edited
        note = {"deleted_time": note["deleted_time"], "body": note["body"]}
        note["body"] = body if note["body"] in body else body + _MERGE_HEADING + note["body"]
    api.put(path, note)


def _load(path: Path) -> Item:
    return dict(json.loads(path.read_bytes()))


def _publish(path: Path, content: bytes) -> None:
    durable.publish(path, content, key="item", replace=True)
