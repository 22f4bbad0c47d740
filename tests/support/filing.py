"""Deposit and file through the real commands, with every step confined as it is in use."""

from pathlib import Path

from support.owner import Owner


def saved(owner: Owner, name: str, content: str | bytes) -> Path:
    """A file beside the owner's home."""
    path = owner.root.parent / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def add_and_run(owner: Owner, *sources: str | Path, code: int = 0) -> str:
    owner.cli("add", *sources)
    return str(owner.cli("run", code=code).stdout)


def notes_of(owner: Owner) -> dict[str, str]:
    return {path.stem: path.read_text(encoding="utf-8") for path in owner.notes()}
