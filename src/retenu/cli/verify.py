"""Check the ledger, the archive and the notes against each other. Exit 1 on damage."""

import argparse

from retenu.cli._output import counted, say, warn
from retenu.cli._protections import warn_of_gaps
from retenu.filer.verify import run_steps
from retenu.filer.verify.check import FindingKind
from retenu.home import Home
from retenu.owner.recall import drop_index
from retenu.settings import load_readable
from retenu.system.invocation import runnable
from retenu.system.text import one_line

_ADVICE = {
    FindingKind.ARCHIVE: "Restore the archive's files from a backup. If a whole folder is gone "
    "for good, `retenu verify --rebuild` forgets it.",
    FindingKind.LEDGER: "`retenu verify --rebuild` remakes the ledger from the archive.",
}


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rebuild", action="store_true", help="first remake the ledger from the archive alone"
    )


def main(arguments: argparse.Namespace) -> int:
    settings = load_readable()
    warn_of_gaps(settings)
    home = Home.of(settings).prepare()
    home.check_archive()  # a ledger remade from an empty mount point would forget everything
    if arguments.rebuild:
        rebuilt = run_steps.rebuild(settings, lambda: warn("Waiting for the filer to finish…"))
        drop_index(home)  # it refers to the ledger's row numbers, which have changed
        say(f"The ledger was remade from {counted(rebuilt.rows, 'archive folder')}.")
        if rebuilt.old:
            say(f"The old one is kept as {rebuilt.old}.")
    count, findings = run_steps.verify(settings)
    for kind, message in sorted(findings, key=lambda finding: finding.kind != FindingKind.INFO):
        say(f"{'info' if kind == FindingKind.INFO else 'damage':9} {one_line(message, 2_000)}")
    damage = [finding.kind for finding in findings if finding.kind != FindingKind.INFO]
    verdict = counted(len(damage), "fault") if damage else "no damage"
    say(f"{counted(count, 'archive folder')} checked: {verdict}.")
    for kind, advice in _ADVICE.items():
        if kind in damage:
            say(runnable(advice))
    return int(bool(damage))
