import io
import socket
import subprocess
import sys

import pytest

from retenu.reader.detour import Need
from retenu.reader.video import site as video_site
from retenu.reader.video.links import is_video_link
from retenu.reader.video.site import fetch_video
from retenu.reader.video.tracks import best_captions, smallest_sound
from retenu.system.errors import Failure
from support.office import document, marked, need
from support.video import CAPTIONS, TITLE, ok, serve, silence, video_page

PLAYER = '<video controls src="/a.mp4"></video>'
SENTENCE = "<p>The bees leave the hive in the morning, and they are back before it is dark.</p>"
FETCHED = {"url": "https://example.org/a", "may_be_video": True}


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://www.youtube.com/watch?list=PL1&v=abcdefghijk&t=9", True),
        ("https://youtu.be/abcdefghijk?si=x", True),
        ("https://m.youtube.com/shorts/abcdefghijk", True),
        ("https://vimeo.com/123456", True),
        ("https://www.dailymotion.com/video/x8abc", True),
        ("https://www.youtube.com/playlist?list=PL1", False),
        ("https://www.youtube.com/@channel", False),
        ("https://vimeo.com/blog/post/bees", False),
        ("https://notyoutube.com/watch?v=abcdefghijk", False),
        ("https://youtube.com@example.org/watch?v=abcdefghijk", False),
        ("https://[", False),
    ],
)
def test_only_a_known_sites_video_page_is_a_video_link(url, expected):
    assert is_video_link(url) is expected


@pytest.mark.parametrize(
    "body",
    [
        PLAYER,
        PLAYER + SENTENCE,
        '<audio controls><source src="/a.mp3"></audio>',
        '<iframe src="//www.youtube.com/embed/abcdefghijk"></iframe>',
        '<meta property="og:type" content="video.other"><meta property="og:video" content="/a">'
        + SENTENCE * 8,
    ],
)
def test_page_that_is_chiefly_a_player_asks_for_its_video(body):
    assert need(f"<html>{body}</html>", **FETCHED) is Need.VIDEO


@pytest.mark.parametrize(
    "body",
    [
        SENTENCE,
        PLAYER + SENTENCE * 8,
        f"<aside>{PLAYER}</aside>{SENTENCE}",
        '<video autoplay muted loop src="/backdrop.mp4"></video>' + SENTENCE,
        '<iframe src="https://example.org/map"></iframe>' + SENTENCE,
        '<meta property="og:type" content="video.movie">' + SENTENCE,
    ],
)
def test_ordinary_page_never_asks_for_a_video(body):
    assert document(f"<html>{body}</html>", **FETCHED).kind == "page"


def test_player_page_is_read_as_a_page_when_it_may_not_be_a_video():
    assert document(f"<html>{PLAYER}{SENTENCE}</html>", url=FETCHED["url"]).kind == "page"


@pytest.mark.parametrize(
    ("language", "authors", "automatic", "chosen"),
    [
        ("fr", ["en", "fr-FR"], ["en", "fr", "fr-orig"], "author fr-FR"),
        (None, ["en", "live_chat"], ["en", "fr", "fr-orig"], "automatic fr-orig"),
        ("en-US", [], ["de-orig", "en", "en-orig"], "automatic en-orig"),
        ("en-US", ["de", "en"], [], "author en"),
        ("fr", ["en"], [], "author en"),
        ("fr", ["live_chat"], ["de", "en"], None),
    ],
)
def test_captions_are_in_the_language_spoken_and_the_authors_come_first(
    language, authors, automatic, chosen
):
    def offer(who, names):
        return {name: [{"ext": "json3"}, {"ext": "vtt", "url": f"{who} {name}"}] for name in names}

    offered = {"subtitles": offer("author", authors)}
    offered["automatic_captions"] = offer("automatic", automatic)
    found = best_captions({"language": language, **offered})
    assert (found and found.track["url"]) == chosen


def test_sound_is_the_smallest_clear_track_in_the_original_language():
    sound = {"protocol": "https", "vcodec": "none", "language_preference": 10}
    best = sound | {"abr": 48}
    others = [{"abr": 8}, {"abr": 128}, {"abr": 32, "language_preference": -1}]
    others += [{"abr": 32, "has_drm": True}, {"tbr": 40, "vcodec": "avc1"}]
    assert smallest_sound({"formats": [*(sound | other for other in others), best]}) == best


def test_video_link_without_yt_dlp_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "yt_dlp", None)
    with pytest.raises(Failure, match=r"missing-tool.*pip install 'yt-dlp\["):
        fetch_video(io.BytesIO(), "", audio=False)


def fetch(answers, audio=False, path="/talk"):
    with serve(answers) as site:
        video = fetch_video(out := io.BytesIO(), site.url + path, audio=audio)
    return out.getvalue(), video, site


def failure(answers, **options):
    with pytest.raises(Failure) as caught:
        fetch(answers, **options)
    return caught.value


@pytest.mark.real
class TestRealYtDlp:
    def test_page_gives_its_captions_and_the_video_is_not_downloaded(self):
        data, video, site = fetch(video_page(), audio=True)
        found = document(data, video=video)
        assert (found.title, found.lang) == (TITLE, "en")
        assert marked(found, 9) == [(1, "A bee tha"), (65, "The angle")]
        assert "/talk.mp4" not in site.requested

    def test_video_with_no_captions_waits_for_time_then_gives_its_sound(self):
        assert fetch(video_page({}))[1].need is Need.TIME
        assert fetch(video_page({}), audio=True)[0] == silence()

    def test_sound_past_the_limit_is_refused(self, monkeypatch):
        monkeypatch.setattr(video_site, "MAX_SOUND", 1_000)
        assert failure(video_page({}), audio=True).code == "too-large"

    @pytest.mark.parametrize("path", ["/talk", "/en.vtt"])
    @pytest.mark.parametrize(
        ("status", "code", "temporary"),
        [
            (403, "blocked", False),
            (404, "fetch-failed", False),
            (429, "fetch-failed", True),
            (503, "fetch-failed", True),
        ],
    )
    def test_refusal_is_never_taken_for_a_lack_of_captions(self, path, status, code, temporary):
        found = failure(video_page() | {path: (status, {"Retry-After": "7"}, b"")})
        assert (found.code, found.temporary) == (code, temporary)
        assert str(status) in found.message
        assert found.retry_after == 7 or not temporary

    @pytest.mark.parametrize("body", ["", "<html><!-- a -->Sign in</html>"])
    def test_captions_that_are_listed_but_withheld_are_blocked(self, body):
        assert failure(video_page() | {"/en.vtt": ok("text/html", body)}).code == "blocked"

    def test_download_that_is_cut_short_is_tried_again(self):
        cut = (200, {"Content-Length": "9999"}, CAPTIONS.encode())
        assert failure(video_page() | {"/en.vtt": cut}).temporary

    @pytest.mark.parametrize("body", [SENTENCE, PLAYER + PLAYER.replace("a.mp4", "b.mp4")])
    def test_page_with_no_video_or_with_several_is_unsupported(self, body):
        page = {"/private-login": ok("text/html", f"<html>{body}</html>")}
        assert failure(page, path="/private-login").code == "unsupported"

    def test_stream_is_joined_from_its_segments(self):
        from yt_dlp.aes import aes_cbc_encrypt_bytes

        playlist = (
            '#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MAP:URI="head"\n'
            "#EXTINF:1,\n#EXT-X-BYTERANGE:3@1\nall\n#EXTINF:1,\n#EXT-X-BYTERANGE:3\nall\n"
            '#EXT-X-KEY:METHOD=AES-128,URI="key"\n#EXTINF:1,\nlast\n#EXT-X-ENDLIST\n'
        )
        last = aes_cbc_encrypt_bytes(b"end", b"k" * 16, (2).to_bytes(16))
        parts = {"/head": b"head", "/all": b"-onetwo-", "/key": b"k" * 16, "/last": last}
        answers = {path: ok("video/mp4", body) for path, body in parts.items()}
        answers["/a.m3u8"] = ok("application/vnd.apple.mpegurl", playlist)
        assert fetch(answers, audio=True, path="/a.m3u8")[0] == b"headonetwoend"

    @pytest.mark.parametrize(
        "how",
        [
            {"downloader_options": {"http_chunk_size": 4}},
            {"fragments": [{"path": "one"}, {"path": "two"}]},
        ],
    )
    def test_track_is_joined_from_its_ranges_or_its_fragments(self, how):
        from retenu.reader.video.download import download
        from retenu.reader.video.failures import Log
        from retenu.reader.video.transport import Downloader

        parts = {"/all": "onetwo", "/one": "one", "/two": "two"}
        answers = {path: ok("audio/mp4", body) for path, body in parts.items()}
        with serve(answers) as site, Downloader(Log()) as downloader:
            track = {"url": f"{site.url}/all", "fragment_base_url": site.url, **how}
            download(out := io.BytesIO(), downloader, track, 100)
        assert (out.getvalue(), len(site.requested)) == (b"onetwo", 2)

    def test_every_connection_can_be_checked_and_none_goes_to_a_proxy(self, monkeypatch):
        asked, connect = [], socket.create_connection

        def checked(address, *more, **options):
            asked.append(address)
            return connect(address, *more, **options)

        monkeypatch.setattr(socket, "create_connection", checked)
        with serve({}) as proxy:
            monkeypatch.setenv("http_proxy", proxy.url)
            monkeypatch.setenv("no_proxy", "")
            site = fetch(video_page())[2]
        assert len(asked) == len(site.requested) > 0
        assert proxy.requested == []

    @pytest.mark.parametrize(
        ("warning", "code"),
        [
            ("[youtube] Sign in to confirm you’re not a bot. Use --cookies", "blocked"),
            ("[youtube] Video unavailable", "fetch-failed"),
            ("No video formats found!", "unsupported"),
        ],
    )
    def test_refusal_that_is_only_a_warning_is_named(self, warning, code):
        from retenu.reader.video.failures import Log

        log = Log()
        log.warning(warning)
        assert log.withheld_video().code == code

    def test_the_runtime_for_youtubes_scripts_works_confined(self):
        code = """
from retenu.sandbox.confine import confine
confine([], [], [], False)
from yt_dlp.extractor.youtube.jsc._director import initialize_jsc_director
from retenu.reader.video.failures import Log
from retenu.reader.video.transport import Downloader
youtube = Downloader(Log()).get_info_extractor("Youtube")
deno = initialize_jsc_director(youtube).providers["Deno"]
print(deno._run_js_runtime(deno._lib_script.code + ";console.log(6 * 7)"))
"""
        done = subprocess.run([sys.executable, "-c", code], env={}, capture_output=True, text=True)
        assert done.stdout.strip() == "42", done.stderr

    def test_captions_kept_behind_a_token_are_blocked(self):
        from retenu.reader.video.failures import Log

        log = Log()
        log.warning("There are missing subtitles languages because a PO token was not provided.")
        assert log.withheld_captions().code == "blocked"
