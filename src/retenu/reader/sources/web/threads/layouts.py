"""Where each kind of forum puts its posts. A new kind is one more entry of `LAYOUTS`."""

from retenu.reader.sources.web.threads.layout import Layout, with_class

OTHER_PAGES = "//link[@rel='next' or @rel='prev']/@href | //a[@rel='next' or @rel='prev']/@href"
MICRODATA_AUTHOR = (
    ".//*[@itemprop='author']//*[@itemprop='name']/@content",
    ".//*[@itemprop='author']//*[@itemprop='name']",
    ".//*[@itemprop='author']/@content",
    ".//*[@itemprop='author']",
)
_GITHUB_AUTHOR = f".//a{with_class('author')}"
_GITHUB_POST = f"div{with_class('timeline-comment', 'review-comment')}[{_GITHUB_AUTHOR}]"
_MASTODON_POST = (
    f"(//div{with_class('detailed-status')})[1]"
    f"/ancestor::*[self::body or self::div{with_class('scrollable', 'activity-stream')}][1]"
    f"//div{with_class('status', 'detailed-status')}"
    f"[not(ancestor::div{with_class('status__quote')})]"
)
_DISCOURSE_POST = f"//div{with_class('topic-post')}[.//div{with_class('cooked')}]"
_PHPBB_POST = f"//div{with_class('post')}[starts-with(@id, 'p')][.//div{with_class('postbody')}]"

HACKER_NEWS = Layout(
    marker=b"fatitem",
    opening=f"//table{with_class('fatitem')}",
    replies=f"//tr{with_class('comtr')}",
    body=(f".//*{with_class('toptext', 'commtext')}", f".//div{with_class('comment')}"),
    author=(f".//a{with_class('hnuser')}", ".//a[contains(@href, 'user?id=')]"),
    time=(f".//span{with_class('age')}/@title",),
    score=(f".//span{with_class('score')}",),
    indent=(".//td/@indent", f".//td{with_class('ind')}/img/@width"),
    link=(f".//span{with_class('titleline')}/a[not(contains(@href, 'item?id='))]/@href",),
    controls=f".//div{with_class('reply')}",
    title=(f"//span{with_class('titleline')}/a",),
    reply_count=(f"//td{with_class('subtext')}//a[contains(., 'comment')]",),
    more=(f"//a{with_class('morelink')}",),
)
OLD_REDDIT = Layout(
    marker=b"commentarea",
    opening=f"/html[.//div{with_class('commentarea')}]//div{with_class('thing')}"
    f"[parent::*/@id='siteTable' or self::*{with_class('link')}]",
    replies=f"//div{with_class('commentarea')}//div{with_class('comment')}",
    body=(f".//div{with_class('usertext-body')}", f".//div{with_class('md')}"),
    author=("@data-author", f".//*{with_class('author')}"),
    score=("@data-score", f".//*{with_class('score')}{with_class('unvoted')}"),
    link=("@data-url[starts-with(., 'http')]",),
    title=(f"//div[@id='siteTable']//a{with_class('title')}",),
    reply_count=("//div[@id='siteTable']/div/@data-comments-count",),
    more=(f"//span{with_class('morecomments', 'deepthread')}",),
)
REDDIT = Layout(
    marker=b"<shreddit-post",
    # A feed has many posts, and no comments.
    opening="(//shreddit-post)[1][count(//shreddit-post) = 1 or //shreddit-comment]",
    replies="//shreddit-comment",
    body=(".//*[@slot='text-body' or @slot='comment']", f".//div{with_class('md')}"),
    author=("@author",),
    time=("@created-timestamp", "@created", ".//time/@datetime", ".//faceplate-timeago/@ts"),
    score=("@score",),
    link=("@content-href[not(contains(., '/comments/'))]",),
    title=("//shreddit-post/@post-title", "//shreddit-post//h1"),
    reply_count=("//shreddit-post/@comment-count",),
    more=("//faceplate-partial/@src[contains(., 'more-comments')]",),
)
MASTODON = Layout(
    marker=b"detailed-status",
    opening=_MASTODON_POST,
    replies=_MASTODON_POST,
    body=(f".//div{with_class('status__content')}", f".//div{with_class('content-warning')}"),
    author=(
        f".//*{with_class('display-name__html')}",
        f".//*{with_class('display-name__account')}",
    ),
    more=(f"//*{with_class('timeline-hint', 'load-more')}",),
)
# What a Mastodon server sends before its scripts run: the post as a description, and no replies.
MASTODON_UNLOADED = Layout(
    marker=b'id="mastodon"',
    opening="/html[.//div[@id='mastodon'][not(*)]]/head[meta[@property='og:published_time']]",
    replies="",
    body=("meta[@property='og:description']/@content", "meta[@name='description']/@content"),
    author=("meta[@property='profile:username']/@content",),
    time=("meta[@property='og:published_time']/@content",),
    more=("//div[@id='mastodon']/@id",),
)
GITHUB = Layout(
    marker=b"timeline-comment",
    # Some blogs show their comments in GitHub's markup.
    opening=f"/html[.//div{with_class('js-discussion')} or not(.//article)]//{_GITHUB_POST}",
    replies=f"//{_GITHUB_POST}",
    body=(f".//*{with_class('comment-body')}",),
    author=(_GITHUB_AUTHOR,),
    time=(".//relative-time/@datetime",),
    title=(f"//*{with_class('js-issue-title')}",),
    more=(f"//*{with_class('ajax-pagination-btn')}", "//@data-deferred-content-url"),
)
GITHUB_ISSUE = Layout(
    marker=b'data-testid="issue-',
    opening="//*[@data-testid='issue-body' or @data-testid='issue-viewer-issue-container']"
    "[not(.//*[@data-testid='issue-body'])]",
    replies="//*[starts-with(@data-testid, 'comment-viewer-outer-box')]",
    body=(f".//*{with_class('markdown-body')}", ".//*[@data-testid='markdown-body']"),
    author=(".//a[@data-testid='issue-body-header-author' or @data-testid='avatar-link']",),
    time=(".//relative-time/@datetime",),
    title=("//*[@data-testid='issue-title']",),
    more=("//@data-testid[contains(., 'timeline-load-more')]",),
)
DISCOURSE = Layout(
    marker=b"crawler-post",
    opening=f"//div{with_class('crawler-post')}[.//*[@itemprop='author']]",
    replies=f"//div{with_class('crawler-post')}[.//*[@itemprop='author']]",
    body=(f".//div{with_class('post')}",),
    author=MICRODATA_AUTHOR,
    score=(f".//span{with_class('post-likes')}",),
    accepted=("@itemprop[contains(., 'acceptedAnswer')]",),
    title=("//*[@id='topic-title']//h1",),
    more=(OTHER_PAGES,),
)
DISCOURSE_LOADED = Layout(
    marker=b"topic-post",
    opening=_DISCOURSE_POST,
    replies=_DISCOURSE_POST,
    body=(f".//div{with_class('cooked')}",),
    author=(f".//*{with_class('names')}//a", ".//@data-user-card"),
    accepted=(f".//*{with_class('accepted-text')}",),
    title=(f"//a{with_class('fancy-title')}",),
    # The timeline reads "3 / 57". Only the posts near the one in view are in the page.
    more=(
        f"//div{with_class('timeline-replies')}[number(substring-after(., '/'))"
        f" > count({_DISCOURSE_POST})]",
    ),
)
STACK_EXCHANGE = Layout(
    marker=b"data-questionid",
    opening="//div[@id='question'][@data-questionid]",
    replies=f"//div[@data-answerid]{with_class('answer')} | //li[@data-comment-id]",
    body=(f".//*{with_class('js-post-body', 'post-text', 'comment-copy')}",),
    author=(
        *MICRODATA_AUTHOR[:2],
        f".//*{with_class('comment-user')}",
        f"(.//div{with_class('user-details')})[last()]/a",  # an editor's name comes first
    ),
    time=(
        ".//time/@datetime",
        f"(.//span{with_class('relativetime', 'relativetime-clean')})[last()]/@title",
    ),
    score=("@data-score", f".//*{with_class('js-vote-count', 'comment-score')}"),
    accepted=("@class[contains(., 'accepted-answer')]",),
    title=("//*[@id='question-header']//h1",),
    more=("//@data-remaining-comments-count[. > 0]", "//div[@id='answers']//a[@rel='next']"),
)
PHPBB = Layout(
    marker=b"postbody",
    opening=f"{_PHPBB_POST}[.//div{with_class('content')}]",
    replies=_PHPBB_POST,
    body=(f".//div{with_class('content')}",),
    author=(
        f".//*{with_class('username', 'username-coloured')}",
        f".//p{with_class('author')}//strong",
    ),
    title=(f"//h2{with_class('topic-title')}",),
    more=(f"//div{with_class('pagination')}//a[contains(@href, 'start=')]/@href",),
)
XENFORO = Layout(
    marker=b"message--post",
    opening=f"//article[@data-author]{with_class('message')}",
    replies=f"//article[@data-author]{with_class('message')}",
    body=(f".//div{with_class('bbWrapper')}",),
    author=("@data-author",),
    accepted=("@class[contains(., 'message--solution')]",),
    controls=f".//div{with_class('bbCodeBlock-expandLink')}",
    title=(f"//h1{with_class('p-title-value')}",),
    more=(f"//a{with_class('pageNav-jump')}",),
)
LAYOUTS = (
    *(HACKER_NEWS, OLD_REDDIT, REDDIT, MASTODON, MASTODON_UNLOADED, GITHUB, GITHUB_ISSUE),
    *(DISCOURSE, DISCOURSE_LOADED, STACK_EXCHANGE, PHPBB, XENFORO),
)
