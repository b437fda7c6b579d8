import pytest
from hypothesis import given
from hypothesis import strategies as st

from forage.markdown.parsing import parts_of
from tests.support.documents import documents


def summary(markdown):
    return [(part.kind, part.start, part.end, part.title) for part in parts_of(markdown)]


@pytest.mark.parametrize(
    ("markdown", "parts"),
    [
        ("# Größe 字\n\nText\n\n## B {#own}\nEnd", [("heading", 1, 6, "Größe 字"), ("heading", 5, 6, "B")]),
        ("--- \ntitle: A\n--- \n\nText", []),
        ("One line\nand another\n---", []),
        ("> # Quoted", []),
        ("<details>\n```\n# comment\n```\n</details>", [("code", 2, 4, "")]),
        ("<!--\n# hidden\n-->\n<pre>\n# shell\n</pre>", []),
        ("<pre> is a tag\n\n# A", [("heading", 3, 3, "A")]),
        ("!!! note\n\n    ```\n    # comment\n    ```\n\nEnd", [("code", 3, 5, "")]),
        ("1. Run:\n\n   ```sh\n   # comment\n   ```\n2. Done", [("code", 3, 5, "")]),
        ("Code:\n~~~~~~\n# comment\n~~~~~~", [("code", 2, 4, "")]),
        ("a | b\n:--|--\n1 | 2\n\nEnd", [("table", 1, 3, "")]),
        (
            "- **-q**\n- **--quiet**\n\n  Less.\n- **-v**\n\n  More.",
            [("entry", 1, 4, "-q, --quiet"), ("entry", 5, 7, "-v")],
        ),
        ("- `class pool.Pool(size=4)`\n\n  Opens it.", [("entry", 1, 3, "pool.Pool")]),
        ("- `a`\n- `b`\n\nText", []),
        ("`timeout`\n: Seconds to wait.\n\nEnd", [("entry", 1, 2, "timeout")]),
        ("Call it.\n:param x: the value", []),
        ("```\n<!-- page 1 -->\n```", [("code", 1, 3, "")]),
    ],
)
def test_markdown_as_people_write_it(markdown, parts):
    assert summary(markdown) == parts
    assert summary(markdown.replace("\n", "\r\n")) == parts


def test_underlined_headings_of_restructuredtext():
    text = "=====\nGuide\n=====\n\nUsage\n-----\n\n"
    text += "Timeouts\n~~~~~~~~\nText\n\nRetry\n~~~~~~~~~~\n\nDeep\n^^^^\n\nEnd"
    assert [(part.level, part.title) for part in parts_of(text)] == [
        (1, "Guide"),
        (2, "Usage"),
        (3, "Timeouts"),
        (3, "Retry"),
        (4, "Deep"),
    ]


@given(documents | st.text("-=~`#>|:* \n\ta1.<!é"))
def test_parts_lie_in_the_text_and_nest(markdown):
    parts = [part for part in parts_of(markdown) if part.kind != "page"]
    for at, part in enumerate(parts):
        assert 1 <= part.start <= part.end <= markdown.count("\n") + 1
        assert all(later.end <= part.end or later.start > part.end for later in parts[at:])
