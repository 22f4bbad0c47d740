"""The routes for browsing and searching."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from retenu.home import Home
from retenu.owner.recall.meaning.similarity import Meaning
from retenu.owner.recall.scope import Scope
from retenu.owner.web_page.library.lists import Library
from retenu.owner.web_page.library.selection import GROUPS, USUAL_OFFERED
from retenu.system.errors import Code, Failure

_NOTES_AT_A_TIME = 30
_RESULTS_AT_A_TIME = 20
_MAX_DIGITS = 7
_MAX_TAGS = 50


def library_routes(home: Home, meaning: Meaning | None) -> list[Route]:
    library = Library(home, meaning)

    def notes(request: Request) -> Response:
        count, after = _count(request, "count", _NOTES_AT_A_TIME), request.query_params.get("after")
        return JSONResponse(library.notes(_scope(request), count, after, _offered(request)))

    def search(request: Request) -> Response:
        query, count = (
            request.query_params.get("q", ""),
            _count(request, "count", _RESULTS_AT_A_TIME),
        )
        return JSONResponse(library.found(query, _scope(request), count, _offered(request)))

    return [
        Route("/page/notes", notes),
        Route("/page/search", search),
        Route("/page/version", lambda request: JSONResponse({"version": library.version()})),
    ]


def _scope(request: Request) -> Scope:
    given = request.query_params
    tags, kind, site = tuple(given.getlist("tag")), given.get("kind", ""), given.get("site", "")
    scope = Scope(tags, kind=kind.lower(), site=site.lower().removeprefix("www."))
    if len(scope.required_keys) > _MAX_TAGS:
        raise Failure(Code.BAD_REQUEST, f"a filter takes {_MAX_TAGS} tags at most")
    return scope


def _offered(request: Request) -> dict[str, int]:
    return {group: _count(request, f"{group}s", USUAL_OFFERED) for group in GROUPS}


def _count(request: Request, name: str, default: int) -> int:
    text = request.query_params.get(name) or str(default)
    if not text.isdecimal() or len(text) > _MAX_DIGITS or not int(text):
        raise Failure(Code.BAD_REQUEST, f"{name} takes a number, 1 or more")
    return int(text)
