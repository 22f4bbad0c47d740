"""Words beside a posted link, and lists that are too long."""

from retenu.spool.inbox import Inbox

LINK = "http://127.0.0.1:1/bees"


def test_words_beside_a_link_are_kept_and_a_long_list_is_refused_whole(owner, served):
    text = "".join(f"{LINK}/{n:040}\n" for n in range(17_000))
    for request in (
        {"data": {"text": text}},
        {"files": {"text": (None, text)}},
        {"files": [("file", ("a.txt", "words")), ("file", ("links.txt", text))]},
    ):
        answer = served.post("/deposit", **request)
        assert (answer.status_code, answer.json()["error"]["code"]) == (413, "too-large")
    assert owner.left() == []

    words = {"why": "for March", "tags": "#bees #talk"}
    served.post("/deposit", data={"text": f"{LINK} read this before Monday #soon", **words})
    served.post("/page/deposit", data={"text": f"Why bees dance {LINK}"})
    assert [(x.url, x.why, x.tags) for x in Inbox(owner.home.inbox).scan().deposits] == [
        (LINK, "for March — read this before Monday", ("bees", "talk", "soon")),
        (LINK, "Why bees dance", ()),
    ]
