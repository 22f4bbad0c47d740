"""Loads a note's template, and runs it in Jinja's sandbox.

A template never writes a value itself. Each `{{ … }}` leaves a placeholder, which
`placeholders.py` replaces with the escaped value, so no filter can undo the escaping.
"""

import contextlib
import functools
import signal
import traceback
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NoReturn

import jinja2
from jinja2 import nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from retenu.filer.note.fill_placeholders import BadProperty, Draft
from retenu.filer.note.value_types import Value
from retenu.system import untrusted_files
from retenu.system.errors import Code, Failure
from retenu.system.text import decode_saved_file

DEFAULT_PATH = Path(__file__).with_name("default.md.jinja")

_MAX_FILE_BYTES = 100_000
_MAX_NOTE_LENGTH = 5_000_000
_MAX_CPU_SECONDS = 2  # a note takes about a millisecond
_FILE_IN_TRACEBACKS = "<template>"
_DRAFT = "the draft"  # with its space, this is not a name that a template can use
# These would read another file, or hand placeholders to a filter.
_REFUSED_STATEMENTS: dict[type[nodes.Node], str] = {
    nodes.Include: "include",
    nodes.Extends: "extends",
    nodes.Import: "import",
    nodes.FromImport: "import",
    nodes.Block: "block",
    nodes.Macro: "macro",
    nodes.CallBlock: "call",
    nodes.FilterBlock: "filter",
    nodes.AssignBlock: "set … endset",
}


@jinja2.pass_context
def _placeholder(context: Context, value: object) -> str:
    draft: Draft = context[_DRAFT]
    return draft.placeholder(value)


_SANDBOX = ImmutableSandboxedEnvironment(
    finalize=_placeholder,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    optimized=False,  # it would work out constant expressions while compiling, and hide errors
)


class NoteTemplate:
    """Every method raises `bad-template`, with the file and the line."""

    def __init__(self, path: Path) -> None:
        self._path, self._source = path, _read(path)
        with self._reporting_errors():
            tree = _SANDBOX.parse(self._source)
            for node in tree.find_all(tuple(_REFUSED_STATEMENTS)):
                message = f"a note's template cannot use `{_REFUSED_STATEMENTS[type(node)]}`"
                raise jinja2.TemplateSyntaxError(message, node.lineno)
            self._compiled = _SANDBOX.from_string(tree)
        self.names = {node.name for node in tree.find_all(nodes.Name)}  # the values that it uses

    def properties(self, values: Mapping[str, object]) -> dict[str, Value]:
        with self._reporting_errors():
            return self._run(values).properties()

    def body(self, values: Mapping[str, object]) -> str:
        with self._reporting_errors():
            return self._run(values).body()

    def _run(self, values: Mapping[str, object]) -> Draft:
        draft = Draft(values, _MAX_NOTE_LENGTH)
        pieces = self._compiled.generate({**values, _DRAFT: draft})
        for piece in pieces:
            try:
                draft.write(piece)
            except OverflowError as error:
                pieces.throw(error)  # type: ignore[attr-defined]  # Jinja then adds the line
        return draft

    @contextlib.contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            with _time_limit():
                yield
        except Exception as error:  # an expression in a template can raise anything
            line = self._line_of(error)
            where = f"{self._path}, line {line}" if line else str(self._path)
            raise _failure(f"{where}: {_reason(error)}") from None

    def _line_of(self, error: Exception) -> int | None:
        if isinstance(error, jinja2.TemplateSyntaxError):
            return error.lineno
        if isinstance(error, BadProperty):
            lines = enumerate(self._source.split("\n"), 1)
            start = error.line_start
            return next((n for n, line in lines if start and line.startswith(start)), None)
        frames = reversed(traceback.extract_tb(error.__traceback__))
        return next((each.lineno for each in frames if each.filename == _FILE_IN_TRACEBACKS), None)


def load(path: Path | None) -> NoteTemplate:
    return NoteTemplate(path) if path else _default()


@functools.cache
def _default() -> NoteTemplate:
    return NoteTemplate(DEFAULT_PATH)


def _read(path: Path) -> str:
    try:
        with untrusted_files.open_regular(path.resolve()) as file:
            data = file.read(_MAX_FILE_BYTES + 1)
        text = decode_saved_file(data)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise _failure(f"{path} cannot be read: {reason}") from None
    if len(data) > _MAX_FILE_BYTES or "\0" in text:
        raise _failure(f"{path} is not a text of at most {_MAX_FILE_BYTES:,} bytes")
    if not text.strip():
        raise _failure(f"{path} is empty")
    return text


@contextlib.contextmanager
def _time_limit() -> Iterator[None]:
    """Counts processor time, so a busy machine does not fail a sound template."""

    def stop(*_: object) -> NoReturn:
        raise TimeoutError(f"it ran for more than {_MAX_CPU_SECONDS} seconds")

    previous = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, _MAX_CPU_SECONDS, _MAX_CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def _reason(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "it needs too much memory"
    if isinstance(error, jinja2.TemplateError):
        return error.message or type(error).__name__
    return str(error)


def _failure(message: str) -> Failure:
    return Failure(Code.BAD_TEMPLATE, message, temporary=True)
