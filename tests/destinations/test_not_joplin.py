"""Something else answers at JOPLIN_URL."""

import pytest

from support.web import Web, essay

TOKEN = "0123456789abcdef"


@pytest.fixture
def impostor(owner):
    server = Web()
    owner.set(DESTINATION="joplin", JOPLIN_URL=server.url("/joplin/"), JOPLIN_TOKEN=TOKEN)
    owner.add(essay("Bees"))
    yield server
    server.close()


def test_another_program_is_not_given_the_token(owner, impostor):
    impostor.serve("/joplin/ping", "Welcome")

    [result] = owner.run()

    assert result.kind == "held" and "is some other program: 200 Welcome" in result.detail
    assert [request.path for request in impostor.requests] == ["/joplin/ping"]


def test_proxy_with_nothing_behind_it_is_an_absence(owner, impostor):
    impostor.serve("/joplin/ping", "Bad Gateway", status=502)

    assert owner.kinds() == ["waiting"]
    assert owner.status().waiting[0].code == "destination-absent"


def test_redirect_is_not_followed(owner, impostor, web):
    impostor.serve("/joplin/ping", "JoplinClipperServer")
    impostor.serve("/joplin/folders", status=307, headers={"Location": web.url("/elsewhere")})

    [result] = owner.run()

    assert result.detail.startswith("destination-refused") and "307" in result.detail
    assert web.requests == []
