"""The routes that list pending deposits and act on them."""

from collections.abc import Callable

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from retenu.home import Home
from retenu.owner import status
from retenu.owner.deposit_again import deposit_again
from retenu.owner.web_page.pending.rows import rows
from retenu.records.history import History
from retenu.spool.inbox import Inbox
from retenu.spool.result_kinds import OutcomeKind
from retenu.spool.retry_dismiss_requests import RequestKind, withdraw_dismissal


def pending_routes(home: Home) -> list[Route]:
    inbox = Inbox(home.inbox)

    def action(name: str, act: Callable[[str], object]) -> Route:
        def endpoint(request: Request) -> Response:
            act(request.path_params["id"])
            return JSONResponse({})

        return Route(f"/page/{name}/{{id}}", endpoint, methods=["POST"])

    return [
        Route("/page/recent", lambda request: JSONResponse(rows(home, inbox))),
        action("retry", lambda id: status.request(home, RequestKind.RETRY, [id])),
        action("dismiss", lambda id: status.request(home, RequestKind.DISMISS, [id])),
        action("undo", lambda id: _undo_dismissal(home, id)),
        action("again", lambda id: deposit_again(home, id)),
    ]


def _undo_dismissal(home: Home, id: str) -> None:
    """The filer may have carried it out since the row was drawn."""
    if any(item.id == id for item in status.status(home).items):
        withdraw_dismissal(home.requests, id)
        return
    with History.open(home) as history:
        outcome = history.of_deposit(id)
    if not outcome or outcome.kind == OutcomeKind.DISMISSED:
        deposit_again(home, outcome.id if outcome else id)
