"""The ways through the system. A test replays one, act by act, with a fault in one act."""

import base64
import shutil
from typing import NamedTuple

from durability import promises
from durability.subject import FILE, READ, SUMMARISE

from retenu.filer.verify import run_steps
from retenu.owner.status import request
from support import cards
from support.model import SUMMARY
from support.owner import Owner
from support.pdf import make_pdf
from support.pictures import picture
from support.web import essay, page, paragraphs

BEES, WASPS = essay("Bees").encode(), essay("Wasps").encode()
NOISE = bytes(range(256)) * 4


class Story(NamedTuple):
    acts: list  # commands, or READ, SUMMARISE or FILE
    kinds: list  # what the log must hold in the end
    originals: list  # what the archive must hold
    in_a_note: str = ""


def first_file(stage):
    """Into a home with no ledger yet."""
    return Story([("add", stage.write(BEES)), READ, FILE], ["filed"], [BEES])


def link(stage):
    url = stage.web.serve("/bees", page("Bees"))
    stage.file_first()
    return Story([("add", url), READ, FILE], ["filed"] * 2, [page("Bees").encode()])


def file_of_links(stage):
    pages = [page(title) for title in ("Bees", "Ants")]
    links = "".join(f"{stage.web.serve(f'/{n}', x)}\n" for n, x in enumerate(pages)).encode()
    stage.file_first()
    originals = [links, *map(str.encode, pages)]
    return Story([("add", stage.write(links)), READ, FILE], ["filed"] * 3, originals)


def document(stage):
    """The PDF goes beside its copy."""
    pdf = make_pdf(paragraphs("bees", 3), "Bees")
    stage.file_first()
    stage.owner.add(pdf, "bees.pdf")
    stage.owner.read()
    return Story([FILE], ["filed"] * 2, [pdf])


def illustrated_page(stage):
    """Its picture goes in a folder beside its copy."""
    address = f"data:image/png;base64,{base64.b64encode(picture()).decode()}"
    html = page("Bees").replace("</p>", f'</p><img src="{address}" alt="A hive">', 1).encode()
    stage.file_first()
    stage.owner.set(FIGURES="keep")
    deposit = stage.owner.add(html, "bees.html")
    stage.owner.read()
    assert list(cards.card_of(stage.owner, deposit.id).glob("figure-*"))
    return Story([FILE], ["filed"] * 2, [html])


def duplicate(stage):
    """Dropped into the inbox twice, and so with the same id twice."""
    stage.drop(BEES)
    stage.owner.run()
    stage.drop(BEES)
    return Story([READ, FILE], ["filed", "duplicate"], [BEES])


def dismissal(stage):
    held = stage.owner.add(NOISE, "noise.bin")
    stage.file_first()
    return Story([("dismiss", held.id), FILE], ["filed", "dismissed"], [NOISE])


def dismissed_link(stage):
    """The first link of a dropped file is dismissed; the second, filed, takes the file along."""
    links = f"{stage.web.url('/gone')}\n{stage.web.serve('/bees', page('Bees'))}\n".encode()
    stage.file_first()
    stage.drop(links)
    stage.owner.read()
    (held,) = stage.owner.status().held
    request(stage.owner.home, "dismiss", [held.id])
    return Story([FILE], ["filed", "dismissed", "filed"], [links])


def edited_file(stage):
    """It changed after it was read, so its first card is set aside."""
    stage.file_first()
    for content in (essay("Bees", "a draft").encode(), BEES):
        stage.drop(content)
        stage.owner.read()
    return Story([FILE], ["filed"] * 2, [BEES])


def summarised_link(stage):
    """Its download and its text wait in state/reader/stages for the model's lane."""
    stage.file_first()
    stage.owner.set(LLM_PROVIDER="ollama", LLM_URL=stage.model.url, LLM_MODEL="small")
    stage.owner.add_link(stage.web.serve("/bees", page("Bees")))
    return Story([READ, SUMMARISE, FILE], ["filed"] * 2, [page("Bees").encode()], SUMMARY)


def card_of_format_1(stage):
    """The first release read it, and this one files it."""
    stage.file_first()
    deposit = stage.owner.add_link(stage.web.serve("/bees", page("Bees")))
    stage.owner.read()
    cards.as_format_1(cards.card_of(stage.owner, deposit.id))
    return Story([FILE], ["filed"] * 2, [page("Bees").encode()])


STORIES = [first_file, link, file_of_links, duplicate, dismissal, dismissed_link, edited_file]
STORIES += [summarised_link, card_of_format_1, document, illustrated_page]


class Act(NamedTuple):
    story: Story
    command: tuple
    before: object  # a copy of the home as the act found it
    steps: list


class Stage:
    def __init__(self, subject, owner, web, model, folder):
        self.subject, self.owner, self.folder = subject, owner, folder
        self.web, self.model = web, model

    def write(self, content):
        (self.folder / "given.txt").write_bytes(content)
        return str(self.folder / "given.txt")

    def drop(self, content):
        (self.owner.home.inbox / "dropped.txt").write_bytes(content)

    def file_first(self):
        self.owner.add(WASPS)
        self.owner.run()

    def rehearse(self, tell):
        """Play the story undisturbed, which lists the durable steps of each act."""
        story, acts = tell(self), []
        for number, command in enumerate(story.acts):
            before = shutil.copytree(self.owner.root, self.folder / f"before {number}")
            acts.append(Act(story, command, before, self.subject.steps(self.owner, command)))
            assert any(step.name == "fsync" for step in acts[-1].steps), command
        promises.all_is_filed(self.owner, story.kinds, story.originals)
        return acts

    def rewind(self, act, root=None):
        root = root or self.folder / "replay"
        shutil.rmtree(root, ignore_errors=True)
        return self.owner_of(shutil.copytree(act.before, root))

    def owner_of(self, root):
        return Owner(root, **self.owner.given)

    def recover(self, owner, act, acknowledged, *, rebuild=False):
        """Do what an owner would: repeat a command that left no trace, then run."""
        promises.no_half_note(owner)
        if rebuild:
            owner.home.ledger.unlink(missing_ok=True)
            run_steps.rebuild(owner.settings)
        if act.command not in (READ, SUMMARISE, FILE):
            folder = owner.home.inbox if act.command[0] == "add" else owner.home.requests
            if not promises.visible(folder):
                assert not acknowledged, "it was acknowledged, then lost"
                self.subject.steps(owner, act.command)
        failed = [result for result in owner.run() if result.failed]
        assert not failed, failed
        promises.all_is_filed(owner, act.story.kinds, act.story.originals)
        assert any(act.story.in_a_note in note.read_text() for note in owner.notes())
