"""Tell from its address alone that a link is one video on a well-known site."""

import re
from urllib.parse import parse_qs, urlsplit

# A host or any of its subdomains, and how the path and query of its video pages begin.
_VIDEO_PAGES = {
    "youtube.com": r"/watch/?\?(?:.*&)?v=[\w-]{11}"
    r"|/(?:shorts|live|embed|v)/(?!videoseries)[\w-]{11}",
    "youtube-nocookie.com": r"/embed/(?!videoseries)[\w-]{11}",
    "youtu.be": r"/[\w-]{11}",
    "vimeo.com": r"/(?:video/|channels/[\w-]+/|(?:groups|showcase)/[\w-]+/videos?/)?\d+(?![\w-])",
    "dailymotion.com": r"/(?:embed/)?video/\w+|/player[\w/]*\.html\?(?:.*&)?video=\w+",
    "dai.ly": r"/\w+",
    "ted.com": r"/talks/\w+",
    "twitch.tv": r"/videos/\d+|/\w+/clip/[\w-]+",
    "clips.twitch.tv": r"/[\w-]+",
    "tiktok.com": r"/@[\w.-]+/video/\d+",
    "vm.tiktok.com": r"/\w+",
    "instagram.com": r"/(?:reels?|tv)/[\w-]+",
    "facebook.com": r"/watch/?\?(?:.*&)?v=\d+|/reel/\d+|/[\w.-]+/videos/(?:[\w-]+/)?\d+",
    "fb.watch": r"/[\w-]+",
    "loom.com": r"/(?:share|embed)/[0-9a-f]{32}",
    "bilibili.com": r"/video/\w+",
    "rumble.com": r"/v(?!ideos)\w+-[^/]*\.html|/embed/\w+",
    "odysee.com": r"/@[^/]+/[^/?]+",
    "arte.tv": r"/\w\w/videos/\d{6}-\d{3}-[AF]",
    "france.tv": r"/.+/\d+-[^/]+\.html",
    "media.ccc.de": r"/v/[^/?]+",
}
_VIMEO_VIDEO = re.compile(
    r"/(?:video/|channels/[\w-]+/|(?:groups|showcase|album)/[\w-]+/videos?/)?"
    r"(?P<id>\d+)(?:/(?P<hash>[\da-f]{10}))?/?"
)


def is_video_link(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    host = f".{(parts.hostname or '').rstrip('.')}"
    return parts.scheme in ("http", "https") and any(
        host.endswith(f".{site}") and re.match(page, f"{parts.path}?{parts.query}")
        for site, page in _VIDEO_PAGES.items()
    )


def address_for_yt_dlp(url: str) -> str:
    """yt-dlp needs a login for a video's page on Vimeo, but not for its player."""
    parts = urlsplit(url)
    video = _VIMEO_VIDEO.fullmatch(parts.path)
    if not video or parts.hostname not in ("vimeo.com", "www.vimeo.com"):
        return url
    # An unlisted video opens only with the hash that its link carries.
    unlisted = video["hash"] or parse_qs(parts.query).get("h", [""])[0]
    query = f"?h={unlisted}" if unlisted.isalnum() else ""
    return f"https://player.vimeo.com/video/{video['id']}{query}"
