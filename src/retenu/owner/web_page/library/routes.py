"""The routes for browsing and searching."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from retenu.home import Home
from retenu.owner.recall import search
from retenu.owner.recall.meaning.similarity import Meaning


def library_routes(home: Home, meaning: Meaning | None) -> list[Route]:
    def found(request: Request) -> Response:
        results = search(home, request.query_params.get("q", ""), meaning=meaning)
        notes = [
            {"id": hit.outcome.id, "title": hit.outcome.title, "summary": hit.snippet}
            for hit in results.hits
        ]
        return JSONResponse({"notes": notes, "notices": results.notices})

    return [Route("/page/search", found)]
