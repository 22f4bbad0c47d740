"""yt-dlp's own extractors for YouTube, Vimeo and Dailymotion, against stand-ins for the sites."""

import io
import json
import time

import pytest

from retenu.reader.detour import Need
from retenu.reader.sources.speech.transcript import Segment, transcript
from retenu.reader.video.links import address_for_yt_dlp
from retenu.reader.video.site import fetch_video
from retenu.reader.video.tracks import best_captions
from retenu.system.errors import Failure
from support.sites import stand_in_for
from support.video import CAPTIONS

YOUTUBE = "https://www.youtube.com/watch?v=abcdefghijk"
JSON = "application/json"


@pytest.mark.parametrize(
    ("link", "player"),
    [
        ("https://vimeo.com/123?share=copy#t=9", "123"),
        ("https://www.vimeo.com/123/0123456abc", "123?h=0123456abc"),
        ("https://vimeo.com/123/?h=0123456abc", "123?h=0123456abc"),
        ("https://vimeo.com/showcase/9/video/123", "123"),
        ("https://vimeo.com/channels/staffpicks/123", "123"),
        ("https://player.vimeo.com/video/123?h=0123456abc", "123?h=0123456abc"),
        ("https://vimeo.com/showcase/9", None),
        ("https://example.org/123", None),
    ],
)
def test_vimeo_page_stands_for_its_player(link, player):
    expected = f"https://player.vimeo.com/video/{player}" if player else link
    assert address_for_yt_dlp(link) == expected


@pytest.mark.parametrize(("spoken", "offered"), [("he", "iw"), ("iw", "he"), ("iw", "iw-IL")])
def test_hebrew_is_one_language_under_both_its_codes(spoken, offered):
    subtitles = {name: [{"ext": "vtt", "url": name}] for name in ("en", offered)}
    found = best_captions({"language": spoken, "subtitles": subtitles})
    assert (found.lang, found.track["url"]) == ("he", offered)


@pytest.fixture
def sites(tmp_path, monkeypatch):
    hosts = ["*.youtube.com", "vimeo.com", "*.vimeo.com", "*.dailymotion.com", "example.org"]
    hosts.append("graphql.api.dailymotion.com")
    with stand_in_for(hosts, tmp_path, monkeypatch) as web:
        yield web


def failure(url):
    with pytest.raises(Failure) as caught:
        fetch_video(io.BytesIO(), url, audio=True)
    return caught.value


def youtube_answers(sites, **player):
    details = {"videoId": "abcdefghijk", "title": "Bees", "lengthSeconds": "9"}
    sites.serve("/watch", "<html></html>")
    sites.serve("/tv", "<html></html>")
    sites.serve("/youtubei/v1/next", json.dumps({"contents": {"a": 1}}), JSON)
    sites.serve("/youtubei/v1/player", json.dumps({"videoDetails": details, **player}), JSON)


@pytest.mark.real
class TestRealExtractors:
    def test_vimeo_gives_its_captions_with_no_login(self, sites):
        tracks = [{"lang": "en", "url": "https://example.org/en.vtt"}]
        config = {"video": {"id": 123, "title": "Bees"}, "request": {"text_tracks": tracks}}
        sites.serve("/video/123", f"<script>window.playerConfig = {json.dumps(config)};</script>")
        sites.serve("/en.vtt", CAPTIONS, "text/vtt")
        video = fetch_video(out := io.BytesIO(), "https://vimeo.com/123/0123456abc", audio=False)
        assert (video.title, out.getvalue().decode()) == ("Bees", CAPTIONS)
        assert sites.requests[0].path == "/video/123?h=0123456abc"

    def test_certificate_that_is_not_in_ssl_cert_file_is_refused(self, sites, monkeypatch):
        monkeypatch.delenv("SSL_CERT_FILE")
        assert "CERTIFICATE" in failure("https://vimeo.com/123").message

    def test_vimeo_that_wants_a_browser_is_blocked_in_plain_words(self, sites):
        sites.serve("/video/123", status=429)
        found = failure("https://vimeo.com/123")
        assert (found.code, "only to a browser" in found.message) == ("blocked", True)

    def test_dailymotion_that_wants_a_browser_is_blocked_in_plain_words(self, sites):
        stream = {"type": "application/x-mpegURL", "url": "https://example.org/a.m3u8"}
        metadata = {"title": "Bees", "qualities": {"auto": [stream]}}
        sites.serve("/oauth/token", json.dumps({"access_token": "a"}), JSON)
        sites.serve("/", json.dumps({"data": {"media": {"xid": "x8abc"}}}), JSON)
        sites.serve("/player/metadata/video/x8abc", json.dumps(metadata), JSON)
        sites.serve("/a.m3u8", status=403)
        found = failure("https://www.dailymotion.com/video/x8abc")
        assert (found.code, "only to a browser" in found.message) == ("blocked", True)

    def test_youtubes_429_is_tried_again(self, sites):
        for path in ("/watch", "/youtubei/v1/player", "/youtubei/v1/next"):
            sites.serve(path, status=429)
        found = failure(YOUTUBE)
        assert (found.temporary, "429" in found.message) == (True, True)

    @pytest.mark.parametrize(
        ("reason", "code", "temporary"),
        [
            ("This video is not available", "fetch-failed", False),
            ("We're processing this video. Check back later.", "fetch-failed", True),
            ("This live event has ended.", "fetch-failed", True),
            ("Words that nobody foresaw", "unsupported", False),
        ],
    )
    def test_youtubes_own_words_are_kept(self, sites, reason, code, temporary):
        youtube_answers(sites, playabilityStatus={"status": "UNPLAYABLE", "reason": reason})
        found = failure(YOUTUBE)
        assert (found.code, found.temporary) == (code, temporary), found.message
        assert reason in found.message

    def test_failed_side_request_does_not_hide_youtubes_words(self, sites):
        youtube_answers(sites, playabilityStatus={"status": "ERROR", "reason": "Not available"})
        sites.serve("/tv", status=404)
        assert "Not available" in failure(YOUTUBE).message

    def test_captions_behind_a_token_give_way_to_the_sound_and_the_note_says_so(self, sites):
        captions = {"baseUrl": "https://example.org/text?exp=xpe", "languageCode": "en"}
        captions |= {"vssId": ".en", "name": {"simpleText": "English"}}
        sound = {"itag": 18, "url": "https://example.org/sound", "audioQuality": "low"}
        sound["mimeType"] = 'video/mp4; codecs="avc1.42001E, mp4a.40.2"'
        youtube_answers(
            sites,
            playabilityStatus={"status": "OK"},
            streamingData={"formats": [sound]},
            captions={"playerCaptionsTracklistRenderer": {"captionTracks": [captions]}},
        )
        sites.serve("/sound", b"sound", "video/mp4")
        assert fetch_video(io.BytesIO(), YOUTUBE, audio=False).need is Need.TIME
        video = fetch_video(out := io.BytesIO(), YOUTUBE, audio=True)
        assert out.getvalue() == b"sound"
        (unread,) = transcript([Segment(0, 1, "Bees dance.")], video, "en").unread
        assert "the sound was transcribed instead" in unread

    def test_track_is_asked_for_once_it_is_available_unless_that_is_far_off(self, web):
        from retenu.reader.video.download import download
        from retenu.reader.video.failures import Log
        from retenu.reader.video.transport import Downloader

        url = web.serve("/sound", b"sound")
        with Downloader(Log()) as downloader:
            soon = time.time() + 0.5
            download(io.BytesIO(), downloader, {"url": url, "available_at": soon}, 100)
            with pytest.raises(Failure) as caught:
                download(io.BytesIO(), downloader, {"url": url, "available_at": soon + 7200}, 100)
        assert [request.at >= soon for request in web.requests] == [True]
        assert caught.value.temporary
        assert caught.value.retry_after > 7000
