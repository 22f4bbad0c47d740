"""Each destination as its owner sees and handles it. A new one needs a class and a parameter."""

import contextlib
import re
from typing import NamedTuple
from urllib.parse import unquote

import pytest
import yaml

from support.joplin import Joplin, Proxy


class Seen(NamedTuple):
    location: str
    title: str
    source: str
    tags: list
    body: str
    kept: str


class InVault:
    def __init__(self, owner, folder):
        self.folder = folder
        folder.mkdir()
        owner.set(VAULT=folder)

    def notes(self):
        return [
            self._seen(path)
            for path in sorted(self.folder.rglob("*.md"))
            if path.parent.name != "sources"
        ]

    def _seen(self, path):
        _, head, body = path.read_text().split("---\n", 2)
        about = yaml.safe_load(head)
        copy = unquote(re.search(r"\]\(((?:\.\./)*sources/[^#)]*\.md)[#)]", body)[1])
        # The links of a note that was only moved still start from the top of the vault.
        kept = next(x / copy for x in (path.parent, self.folder) if (x / copy).exists()).read_text()
        return Seen(str(path), about["title"], about["source"], sorted(about["tags"]), body, kept)

    def copies(self):
        return [path.read_text() for path in self.folder.rglob("* (source).md")]

    def is_empty(self):
        return not any(path.is_file() for path in self.folder.rglob("*"))

    def edit_copy(self):
        [copy] = self.folder.rglob("* (source).md")
        copy.write_text(copy.read_text() + "My own mark.\n")

    def link_to(self, note):
        return f"]({note.location.removeprefix(f'{self.folder}/')})"

    def edit(self, note):
        with open(note.location, "a") as file:
            file.write("My own thought.\n")

    def move(self, note):
        (self.folder / "Elsewhere").mkdir()
        (self.folder / note.location).rename(self.folder / "Elsewhere" / "Moved.md")

    def delete(self, note):
        (self.folder / note.location).unlink()

    @contextlib.contextmanager
    def away(self):
        unmounted = self.folder.rename(self.folder.with_name("unmounted"))
        yield
        unmounted.rename(self.folder)


class InJoplin:
    def __init__(self, joplin):
        self.joplin = joplin

    def notes(self):
        return [self._seen(note) for note in self.joplin.notes() if not note["deleted_time"]]

    def _seen(self, note):
        kept = self.joplin.copy_of(note)
        location = f"joplin://x-callback-url/openNote?id={note['id']}"
        tags = self.joplin.tags(note)
        return Seen(location, note["title"], note["source_url"], tags, note["body"], kept)

    def copies(self):
        return [copy["body"] for copy in self._copies()]

    def _copies(self):
        notes = self.joplin.all("notes", "id,title,body")
        return [note for note in notes if note["title"].endswith(" (source)")]

    def is_empty(self):
        return not self.joplin.all("notes") and not self.joplin.all("resources")

    def edit_copy(self):
        [copy] = self._copies()
        self.joplin.call("PUT", f"notes/{copy['id']}", {"body": copy["body"] + "My own mark.\n"})

    def link_to(self, note):
        return f"](:/{note.location[-32:]})"

    def edit(self, note):
        self._call("PUT", note, {"body": note.body + "My own thought.\n"})

    def move(self, note):
        elsewhere = self.joplin.call("POST", "folders", {"title": "Elsewhere"}).json()
        self._call("PUT", note, {"parent_id": elsewhere["id"]})

    def delete(self, note):
        self._call("DELETE", note)

    def _call(self, method, note, item=None):
        self.joplin.call(method, f"notes/{note.location[-32:]}", item)

    @contextlib.contextmanager
    def away(self):
        self.joplin.stop()
        try:
            yield
        finally:
            self.joplin.start()


@pytest.fixture(scope="session")
def running_joplin(tmp_path_factory):
    joplin = Joplin(tmp_path_factory.mktemp("joplin"))
    yield joplin
    joplin.stop()


@pytest.fixture
def joplin(running_joplin, owner):
    """An empty Joplin, which is `owner`'s destination."""
    joplin = running_joplin
    joplin.empty()
    owner.set(DESTINATION="joplin", JOPLIN_URL=joplin.url, JOPLIN_TOKEN=joplin.token)
    return joplin


@pytest.fixture
def proxy(joplin, owner):
    proxy = Proxy(joplin.port)
    owner.set(JOPLIN_URL=proxy.url)
    yield proxy
    proxy.close()


@pytest.fixture(params=["vault", pytest.param("joplin", marks=pytest.mark.real)])
def place(request, owner, tmp_path):
    if request.param == "vault":
        return InVault(owner, tmp_path / "vault")
    return InJoplin(request.getfixturevalue("joplin"))
