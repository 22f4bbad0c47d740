"""Each deposit gets a fresh process, so a late import is paid for at every deposit."""

import subprocess
import sys

from support.web import page

PARSE = """import sys
from retenu.reader import confined_steps
confined_steps.warm_up()
before = set(sys.modules)
options = dict(name="a.html", url=None, content_type=None, video=None, may_take_long=False,
               may_be_video=False, wants_pictures=True)
confined_steps.parse(0, options=options, known_fingerprint=None, speech_model=None)
print(*set(sys.modules) - before)"""


def test_an_ordinary_page_is_read_with_no_further_import(tmp_path):
    head = '<link rel="canonical" href="https://example.org/bees"><title>'
    (path := tmp_path / "a.html").write_text(page("Bees").replace("<title>", head))
    with path.open("rb") as file:
        imported = subprocess.check_output([sys.executable, "-c", PARSE], stdin=file, text=True)
    assert imported.split() == []
