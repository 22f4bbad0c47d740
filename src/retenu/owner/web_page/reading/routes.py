"""The routes for reading a note and acting on it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from retenu.home import Home
from retenu.owner.recall.meaning.similarity import Meaning
from retenu.owner.recall.memory import remembered
from retenu.owner.web_page.guard import SIGNED_PREFIX
from retenu.owner.web_page.reading import actions, note_views
from retenu.owner.web_page.reading.files import Files, original_name
from retenu.owner.web_page.reading.reads_view import reads_page
from retenu.spool.card import first_complaint
from retenu.spool.change_requests import Amendment
from retenu.system.errors import Code, Failure
from retenu.text.find_passage import Span

_MAX_DIGITS = 12


def reading_routes(home: Home, meaning: Meaning | None) -> list[Route]:
    files = Files(home)

    def note(request: Request) -> Response:
        return JSONResponse(note_views.note(home, request.path_params["id"], meaning))

    def source(request: Request) -> Response:
        target = Span(_number(request, "from") or 0, _number(request, "to") or 0)
        return JSONResponse(note_views.source(home, files, request.path_params["id"], target))

    def original(request: Request) -> Response:
        outcome = remembered(home, request.path_params["id"]).outcome
        name = files.path(outcome, original_name(outcome) or "").name
        return JSONResponse({"address": files.address(outcome.id, name)})

    def file(request: Request) -> Response:
        return files.response(**request.path_params, download="download" in request.query_params)

    def progress(request: Request) -> Response:
        return JSONResponse(actions.progress(home, request.path_params["id"]))

    def reads(request: Request) -> Response:
        return JSONResponse(reads_page(home, _number(request, "before")))

    def action(name: str, act: Callable[..., str | None], body: type | None = None) -> Route:
        endpoint = partial(_act, partial(act, home), TypeAdapter(body) if body else None)
        return Route(f"/page/note/{{id}}/{name}", endpoint, methods=["POST"])

    return [
        Route("/page/note/{id}", note),
        Route("/page/note/{id}/source", source),
        Route("/page/note/{id}/original", original),
        Route("/page/note/{id}/progress", progress),
        action("amend", actions.amend, Amendment),
        action("highlight", actions.highlight, actions.Selection),
        action("redo", actions.redo),
        action("forget", actions.forget),
        action("restore", actions.restore),
        Route("/page/reads", reads),
        Route(SIGNED_PREFIX + "{expires:int}/{signature}/{id}/{name}", file),
    ]


async def _act(
    act: Callable[..., str | None], body: TypeAdapter[Any] | None, request: Request
) -> Response:
    try:
        arguments = [body.validate_json(await request.body())] if body else []
    except ValidationError as error:
        raise Failure(Code.BAD_REQUEST, first_complaint(error)) from None
    id = await run_in_threadpool(act, request.path_params["id"], *arguments)
    return JSONResponse({"request": id})


def _number(request: Request, name: str) -> int | None:
    text = request.query_params.get(name, "")
    return int(text) if text.isdecimal() and len(text) <= _MAX_DIGITS else None
