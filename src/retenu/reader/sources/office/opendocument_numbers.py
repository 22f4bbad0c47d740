"""Work out the automatic number of each list item and heading of an OpenDocument."""

from collections import defaultdict

from retenu.reader.sources.office.numbering import ListCounter
from retenu.reader.sources.office.opendocument_styles import Styles
from retenu.reader.sources.office.zip_package import Element, attribute, number, tag


def list_labels(root: Element, styles: Styles) -> dict[Element, str]:
    """The label of each numbered paragraph."""
    labels: dict[Element, str] = {}
    outline = ListCounter()
    # The count, the style and the depth of each list.
    lists: dict[Element, tuple[ListCounter, str, int]] = {}
    by_id: dict[str, ListCounter] = defaultdict(ListCounter)
    last_of_style: dict[str, ListCounter] = defaultdict(ListCounter)
    for element in root.iter("{*}list", "{*}list-item", "{*}h", "{*}numbered-paragraph"):
        if next(element.iterancestors("{*}tracked-changes"), None) is not None:
            continue
        parent, name = element.getparent(), attribute(element, "style-name")
        outer = None if parent is None else parent.getparent()
        match tag(element):
            case "list" if outer is not None and outer in lists:
                counter, outer_name, depth = lists[outer]
                lists[element] = counter, name or outer_name, depth + 1
            case "list":
                name = name or _list_style(element.find(".//{*}p"), styles)
                if continued := attribute(element, "continue-list"):
                    counter = by_id[continued]
                elif attribute(element, "continue-numbering") == "true":
                    counter = last_of_style[name]
                else:
                    counter = ListCounter()
                by_id[attribute(element, "id")] = last_of_style[name] = counter
                lists[element] = counter, name, 0
            case "list-item" if parent is not None and parent in lists:
                counter, name, depth = lists[parent]
                _restart(counter, depth, element)
                # An item that begins with a list is only there to indent it.
                first = next(element.iterchildren("{*}p", "{*}h", "{*}list"), None)
                if first is not None and tag(first) != "list":
                    levels = styles.lists.get(attribute(element, "style-override") or name, {})
                    labels[first] = counter.next_label(levels, depth)
            case "numbered-paragraph":
                counter = by_id[attribute(element, "list-id")]
                depth = number(attribute(element, "level"), 1) - 1
                _restart(counter, depth, element)
                for paragraph in element.iterchildren("{*}p", "{*}h"):
                    labels[paragraph] = counter.next_label(styles.lists.get(name, {}), depth)
            case "h" if element not in labels and _follows_outline(element, styles):
                depth = number(attribute(element, "outline-level"), 1) - 1
                _restart(outline, depth, element)
                labels[element] = outline.next_label(styles.outline, depth)
    return labels


def _restart(counter: ListCounter, depth: int, item: Element) -> None:
    if start := attribute(item, "start-value"):
        counter.restart(depth, number(start, 1))
    elif attribute(item, "restart-numbering") == "true":
        counter.restart(depth, 1)


def _list_style(paragraph: Element | None, styles: Styles) -> str:
    settings = styles.settings("paragraph", attribute(paragraph, "style-name"))
    return settings.get("list-style-name", "")


def _follows_outline(heading: Element, styles: Styles) -> bool:
    """A heading is taken out of the numbering by an attribute, or by an empty list style."""
    settings = styles.settings("paragraph", attribute(heading, "style-name"))
    return attribute(heading, "is-list-header") != "true" and settings.get("list-style-name") != ""
