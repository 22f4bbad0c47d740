"""Turn a link to a page that only shows a file into a link to the file itself."""

import re

import httpx

_ARXIV_ABSTRACT = re.compile(r"^(https?://(?:www\.|export\.)?arxiv\.org)/abs/", re.I)
# `/u/1` picks one of the browser's accounts, and `/a/example.org` is an organisation's prefix.
# A document that was published to the web (`/d/e/ID/pub`) is an ordinary page, and does not match.
_GOOGLE_VIEWER = re.compile(
    r"(?:/a/[^/]+)?(?:/u/\d+)?/(?P<kind>document|spreadsheets|presentation|file)(?:/u/\d+)?"
    r"/d/(?P<id>[\w-]{10,})(?:/(?:edit|view|preview|htmlview|mobilebasic|present))?/?"
)
_GOOGLE_FORMATS = {"document": "docx", "spreadsheets": "xlsx", "presentation": "pptx"}
_DROPBOX_FILE = re.compile(r"/(?:s|scl/fi)/\w+(?:/|$)")
_GITHUB_BLOB = re.compile(r"^(/[^/]+/[^/]+)/blob/(?=[^/]+/.)")


def arxiv_paper(url: httpx.URL) -> httpx.URL | None:
    paper, is_abstract = _ARXIV_ABSTRACT.subn(r"\1/pdf/", str(url))
    return httpx.URL(paper) if is_abstract else None


def shared_file(url: httpx.URL) -> httpx.URL | None:
    """The file behind a viewer page of Google Docs or Drive, Dropbox or GitHub."""
    match url.host.removeprefix("www."):
        case "docs.google.com" | "drive.google.com":
            return _google_file(url)
        case "dropbox.com" if _DROPBOX_FILE.match(url.path):
            return url.copy_remove_param("raw").copy_set_param("dl", "1")
        case "github.com" if _GITHUB_BLOB.match(url.path):
            path = url.raw_path.decode().partition("?")[0]
            return url.join(_GITHUB_BLOB.sub(r"\1/raw/", path))
    return None


def _google_file(url: httpx.URL) -> httpx.URL | None:
    if not (viewer := _GOOGLE_VIEWER.fullmatch(url.path)):
        return None
    kind, file_id = viewer["kind"], viewer["id"]
    # Older files open only with the key that their link carries.
    key = {name: value for name, value in url.params.items() if name == "resourcekey"}
    if kind == "file":
        # `confirm` skips the page that says that a large file was not scanned for viruses.
        query = {"id": file_id, "export": "download", "confirm": "t", **key}
        return httpx.URL("https://drive.usercontent.google.com/download", params=query)
    query = {"format": _GOOGLE_FORMATS[kind], **key}
    return httpx.URL(f"https://docs.google.com/{kind}/d/{file_id}/export", params=query)
