"""A source with everything that the page's reading view has to show, or to keep from acting."""

from support.pictures import data_address, picture
from support.web import essay, page

SENTENCE = "The queen lays her eggs in the warm centre of the comb."
RICH = f"""{essay("Bees")}

## Inside

A 🐝 flew in. The queen lays her **eggs** in the [warm centre](http://127.0.0.1:1/of) of the comb.

![A remote hive](http://127.0.0.1:1/hive.png)

| Caste | Days |
|---|---|
| Worker | 21 |

```python
if bees < 3:
    print("<b>few</b>")
```

- A frame
  holds the comb

Smoke calms them. Then wait. Smoke calms them. Then open the hive.

<script>localStorage.ran = 1</script> <img src=x onerror="localStorage.ran = 1">
[run](javascript:localStorage.ran=1) [quote](http://127.0.0.1:1/"onfocus="alert(1))
"""
_FIGURE = f'<img alt="A red hive" src="{data_address(picture())}">'
WITH_PICTURE = page("Hives").replace("</p>", f"</p>{_FIGURE}<script>localStorage.ran=1</script>", 1)
