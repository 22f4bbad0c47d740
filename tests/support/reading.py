"""A source with everything that the page's reading view has to show, or to keep from acting."""

from support.pictures import data_address, picture
from support.web import essay

SENTENCE = "The queen lays her eggs in the warm centre of the comb."
RICH = f"""{essay("Bees")}

## Inside

A 🐝 flew in. The queen lays her **eggs** in the [warm centre](http://127.0.0.1:1/of) of the comb.

![A red hive]({data_address(picture())})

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
