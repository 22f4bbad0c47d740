"""How the markup of a kind of forum is described."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    """XPath expressions. Those of a post do not see the replies that are nested in it.

    Of a tuple of expressions, the first that finds something is used.
    """

    marker: bytes  # a page without these bytes is not searched
    # From the page:
    opening: str  # only the page of a thread has it
    replies: str
    # From a post:
    body: tuple[str, ...]
    author: tuple[str, ...]
    time: tuple[str, ...] = (".//time/@datetime",)
    score: tuple[str, ...] = ()
    accepted: tuple[str, ...] = ()
    indent: tuple[str, ...] = ()  # where replies are indented instead of nested
    link: tuple[str, ...] = ()  # the page that the post submits
    controls: str = ""  # what is in a body but is not its text
    # From the page:
    title: tuple[str, ...] = ()
    reply_count: tuple[str, ...] = ()
    more: tuple[str, ...] = ()


def with_class(*names: str) -> str:
    """A predicate: the element has one of these classes."""
    tests = (f"contains(concat(' ', normalize-space(@class), ' '), ' {name} ')" for name in names)
    return f"[@class][{' or '.join(tests)}]"


def with_type(*names: str) -> str:
    tests = (f"substring-after(@itemtype, 'schema.org/') = '{name}'" for name in names)
    return f"[@itemtype][{' or '.join(tests)}]"
