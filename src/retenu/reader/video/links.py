"""Tell from its address alone that a link is one video on a well-known site."""

import re
from urllib.parse import urlsplit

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
