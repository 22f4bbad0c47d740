"""The routes. `POST /deposit` is public interface; those under /page are the page's own."""

from functools import partial
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from retenu.home import Home
from retenu.owner.recall.meaning.similarity import Meaning
from retenu.owner.web_page import access, form
from retenu.owner.web_page.guard import Guard
from retenu.owner.web_page.library.routes import library_routes
from retenu.owner.web_page.pending.routes import pending_routes
from retenu.owner.web_page.reading.routes import reading_routes
from retenu.settings import Settings
from retenu.spool.door_names import DoorName
from retenu.system.errors import Code, Failure

_STATIC = Path(__file__).with_name("static")
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".png": "image/png",
    ".webmanifest": "application/manifest+json",
    ".svg": "image/svg+xml",
}


def application(settings: Settings) -> ASGIApp:
    home = Home.of(settings)
    meaning = Meaning.of(settings)
    static = {
        f"/{path.relative_to(_STATIC)}": path
        for path in _STATIC.rglob("*")
        if path.suffix in _MEDIA_TYPES
    }
    static["/"] = static.pop("/index.html")

    def static_file(request: Request) -> Response:
        path = static[request.scope["path"]]
        return FileResponse(path, media_type=_MEDIA_TYPES[path.suffix])

    routes = [
        Route("/deposit", partial(_deposit, home, DoorName.POST), methods=["POST"]),
        Route("/page/deposit", partial(_deposit, home, DoorName.PAGE), methods=["POST"]),
        Route("/page/clip", partial(_deposit, home, DoorName.BOOKMARKLET), methods=["POST"]),
        Route("/page/token", lambda request: JSONResponse({})),  # the guard has checked it
        *pending_routes(home),
        *library_routes(home, meaning),
        *reading_routes(home, meaning),
        *(Route(path, static_file) for path in static),
    ]
    router = Router(routes, redirect_slashes=False, default=_refuse_unknown_path)
    return Guard(router, settings, access.token(settings), static)


async def _refuse_unknown_path(scope: Scope, receive: Receive, send: Send) -> None:
    """The page takes a reply that is not JSON for a server that is down."""
    raise Failure(Code.NOT_FOUND, "there is nothing at this address")


async def _deposit(home: Home, door: DoorName, request: Request) -> Response:
    fields = await form.read(request)
    try:
        deposits = await run_in_threadpool(form.deposit, home, door, fields)
    finally:
        await fields.close()
    return JSONResponse(
        {"deposits": [{"id": each.id, "name": each.name} for each in deposits]}, 202
    )
