"""What arrives in a real Joplin, and what it does with it."""

import re

import lxml.html
import pytest

from retenu.filer.verify.check import verify_home
from support.joplin import render
from support.owner import Owner
from support.pdf import make_pdf
from support.pictures import data_address, picture
from support.web import Web, essay, page, paragraphs

pytestmark = pytest.mark.real


def test_document_is_attached_byte_for_byte(owner, joplin):
    pdf = make_pdf(["\n\n".join(paragraphs("hives"))], title="The hives of the valley")
    owner.add(pdf, name="scan.pdf")

    assert owner.kinds() == ["filed"]

    [note] = joplin.notes()
    assert joplin.attachments(note) == {
        f"{note['title']}.pdf": pdf,
    }
    mimes = sorted(each["mime"] for each in joplin.all("resources", "id,mime"))
    assert mimes == ["application/pdf"]
    anchors = re.findall(r"#(at-[\w-]+)\)", note["body"])
    shown = lxml.html.fromstring(render(joplin.copy_of(note)))
    assert anchors and set(anchors) <= set(shown.xpath("//@id"))


def test_page_has_its_author_and_date_but_its_html_is_not_attached(owner, joplin, web):
    head = '<meta name="author" content="Ada Field">'
    head += '<meta property="article:published_time" content="2020-11-02"></head>'
    owner.add_link(web.serve("/bees", page("Bees").replace("</head>", head)))
    owner.run()

    [note] = joplin.notes()
    assert note["author"] == "Ada Field" and note["body"].startswith("Ada Field · 2020-11-02\n")
    assert list(joplin.attachments(note)) == []


def test_original_that_joplin_would_play_is_attached_as_mere_bytes(owner, joplin):
    owner.add(essay("Bees"), name="bees.m3u")

    assert owner.kinds() == ["filed"]

    mimes = sorted(each["mime"] for each in joplin.all("resources", "id,mime"))
    assert mimes == ["application/octet-stream"]


def test_owners_notebook_and_tags_are_used_however_many_there_are(owner, joplin):
    for number in range(100):  # a full page, whose ids come first
        joplin.call("POST", "tags", {"id": f"{number:032x}", "title": f"tag{number}"})
    joplin.call("POST", "tags", {"id": "f" * 32, "title": "Été"})
    top = joplin.call("POST", "folders", {"title": "Reading"}).json()
    joplin.call("POST", "folders", {"title": "Reading", "parent_id": top["id"]})
    owner.set(JOPLIN_NOTEBOOK="reading")
    owner.add(essay("Bees"), tags=("été", "ÉTÉ"))

    assert owner.kinds() == ["filed"]

    [note] = joplin.notes()
    assert note["parent_id"] == top["id"] and len(joplin.all("folders")) == 3
    assert [each["id"] for each in joplin.all(f"tags/{'f' * 32}/notes")] == [note["id"]]
    assert "été" not in joplin.tags(note)


def test_two_homes_that_give_one_id_do_not_take_each_others_note(owner, joplin, tmp_path):
    other = Owner(tmp_path / "other", **owner.given)
    for each in (owner, other):
        (each.home.inbox / "bees.md").write_text(essay("Bees"))
        assert each.kinds() == ["filed"]

    assert owner.outcomes()[0].id == other.outcomes()[0].id
    assert len(joplin.notes()) == 2


def test_changing_destination_files_nothing_twice(owner, joplin, web):
    def deposit(destination, title, seed=None):
        owner.set(DESTINATION=destination)
        owner.add_link(web.serve(f"/{title}", page(title, seed)))
        [result] = owner.run()
        return result.kind, result.detail

    _, in_vault = deposit("vault", "Bees")
    _, in_joplin = deposit("joplin", "Wasps")

    assert deposit("joplin", "Bees") == ("duplicate", f"already filed as {in_vault}")
    assert deposit("vault", "Wasps") == ("duplicate", f"already filed as {in_joplin}")
    assert [path.stem for path in owner.notes()] == ["Bees"]
    assert [note["title"] for note in joplin.notes()] == ["Wasps"]

    assert deposit("vault", "Wasps", seed="changed")[0] == "revision"
    assert in_joplin[-32:] in (owner.home.vault / "Wasps.md").read_text()
    assert deposit("joplin", "Bees", seed="rewritten")[0] == "revision"
    assert any("earlier note: notes/Bees" in note["body"] for note in joplin.notes())


@pytest.fixture
def canary():
    server = Web()
    yield server
    server.close()


def baits(canary, tmp_path):
    (tmp_path / "private.txt").write_text("the owner's own file")
    return [
        f"![image]({canary.url('/image.png')})",
        f"[embedded_pdf]({canary.url('/paper.pdf')})",
        f"![file]({(tmp_path / 'private.txt').as_uri()})",
        f"\\![escaped]({canary.url('/escaped.png')}) \\\\![twice]({canary.url('/twice.png')})",
        f'<img src="{canary.url("/img.png")}"> <video src="{canary.url("/video.mp4")}"></video>',
        f"<style>@import url({canary.url('/style.css')});</style>",
        canary.url("/bare"),
    ]


def loads_and_links(markdown):
    tree = lxml.html.fromstring(render(markdown))
    return set(tree.xpath("//@src | //@data | //style/text() | //a/@href[. != '#']"))


def test_joplin_does_take_the_baits_when_they_are_given_as_they_are(joplin, canary, tmp_path):
    body = "\n\n".join(baits(canary, tmp_path))
    notebook = joplin.call("POST", "folders", {"title": "Baits"}).json()

    note = joplin.call("POST", "notes", {"body": body, "parent_id": notebook["id"]}).json()

    assert canary.asked("/image.png") and canary.asked("/paper.pdf")
    assert b"the owner's own file" in joplin.attachments(note).values()
    assert {canary.url("/img.png"), canary.url("/bare")} <= loads_and_links(body)


def test_no_note_makes_joplin_fetch_anything(owner, joplin, canary, tmp_path):
    every = baits(canary, tmp_path)
    for bait in every:
        # Escaped in the source, a bait is plain words to the reader, which passes them on whole.
        escaped = "".join(f"\\{sign}" if sign in "\\![]<>_" else sign for sign in bait)
        text = f"# {escaped}\n\nThe keeper wrote {escaped} on the hive.\n\n{bait}\n"
        owner.add(text, name="bait.md", why=bait, tags=(bait,))

    assert owner.kinds() == ["filed"] * len(every)

    notes = joplin.notes()
    assert canary.requests == []
    assert len(joplin.all("resources")) == len(every)
    assert all(note["body"].count("keeper wrote") for note in notes)
    assert loads_and_links("\n\n".join(note["body"] for note in notes)) == set()
    kept = b"".join(data for note in notes for data in joplin.attachments(note).values())
    assert all(bait.encode() in kept for bait in every)
    copies = lxml.html.fromstring(render("\n\n".join(map(joplin.copy_of, notes))))
    assert copies.xpath("//@src | //@data | //style") == []


def test_the_owners_template_makes_the_body(owner, joplin, tmp_path):
    template = tmp_path / "note.md.jinja"
    template.write_text("---\nread: false\n---\nKept because: {{ why }}\n")
    owner.set(NOTE_TEMPLATE=template)
    owner.add(essay("Bees"), why="for the talk")

    assert owner.kinds() == ["filed"]

    assert [note["body"] for note in joplin.notes()] == ["Kept because: for the talk\n"]


def test_pictures_show_in_the_copy_and_note_folder_makes_sub_notebooks(owner, joplin):
    owner.set(NOTE_FOLDER="{kind}/{tag}")
    for title in ("Bees", "Wasps"):
        html = page(title, extra=f'<img src="{data_address(picture())}">')
        owner.add(html, name=f"{title}.html", tags=("hives",))

    assert owner.kinds() == ["filed", "filed"]

    folders = {each["id"]: each for each in joplin.all("folders", "id,title,parent_id")}
    [notebook] = {note["parent_id"] for note in joplin.notes()}
    assert folders[notebook]["title"] == "hives"
    assert folders[folders[notebook]["parent_id"]]["title"] == "page" and len(folders) == 4
    [shown] = re.findall(r"!\[\]\(:/(\w+)\)", joplin.copy_of(joplin.notes()[0]))
    assert joplin.call("GET", f"resources/{shown}/file").content.startswith(b"\x89PNG")
    assert verify_home(owner.settings)[1] == []
