import pytest
from hypothesis import given
from hypothesis import strategies as st

from forage.markdown.fences import fenced
from forage.markdown.posts import nested
from forage.markdown.writer import Writer
from forage.readers.github.address import Address, line_range, parse
from forage.readers.github.tree import draw


@given(st.text(alphabet="`~ \n\tx#", max_size=40))
def test_fence_holds_any_code_exactly(code):
    opening, _, rest = fenced(code + "\n").partition("\n")
    body, _, closing = rest.rpartition("\n")
    assert (body, closing) == (code, opening)
    assert opening not in body


def test_control_character_between_backticks_cannot_close_the_fence():
    assert fenced("``\x00``") == "`````\n````\n`````"


@pytest.mark.parametrize(
    ("post", "expected"),
    [
        ("# A\r\n\r\n## B\r\n### C\r\n#12", "### A\n\n### B\n#### C\n#12"),
        ("```py\n# note\n\n\n<!-- kept -->\n```\n# A", "```py\n# note\n\n\n<!-- kept -->\n```\n### A"),
        ("````\n```\n# note", "````\n```\n# note\n````"),
        ("- ```sh\n  # note\n  ```\n# A", "- ```sh\n  # note\n  ```\n### A"),
        ("```\n    ```\n# note\n```", "```\n    ```\n# note\n```"),
        ("```a``` b\n# A", "```a``` b\n### A"),
        ("<pre>\n# note\n</pre>", "<pre>\n# note\n</pre>"),
        ("    def a(): ...\n\n\n    def b(): ...", "    def a(): ...\n\n\n    def b(): ..."),
        ("Text\n\n    ```\n\n# A", "Text\n\n    ```\n\n### A"),
        ("a\n\n<!-- Describe\nthe bug -->\n\nb `<!-- c -->`", "a\n\nb `<!-- c -->`"),
        ("<!-- never closed\ntext", "<!-- never closed\ntext"),
    ],
)
def test_post_stays_under_its_heading_with_its_code_untouched(post, expected):
    assert nested(post, 2) == expected


def test_anchors_name_the_line_of_their_block():
    page = Writer()
    page.add("a\r\nb")
    page.add("")
    page.heading(2, "two\nlines", "here")
    document = page.document("")
    assert document.markdown.split("\n")[document.anchors["here"] - 1] == "## two lines"


@pytest.mark.parametrize(
    ("path", "kind", "rest"),
    [
        ("", "tree", ""),
        (".git", "tree", ""),
        ("/?tab=readme-ov-file", "tree", ""),
        ("/tree/feat%2Fx/src/", "tree", "feat/x/src"),
        ("/blob/main/a%20b.py", "file", "main/a b.py"),
        ("/pull/7/files", "diff", "7"),
        ("/pull/7/commits/abc1234", "commit", "abc1234"),
        ("/compare/v1...feat/x", "compare", "v1...feat/x"),
        ("/releases/tag/pkg/v1", "release", "tag/pkg/v1"),
    ],
)
def test_github_address_is_understood(path, kind, rest):
    assert parse(f"https://www.github.com/o/r{path}") == Address(kind, "o", "r", rest)


@pytest.mark.parametrize(
    "address",
    [
        "github.com/o",
        "github.com/orgs/o",
        "github.com/topics/python",
        "github.com/o/r/discussions/1",
        "github.com/o/r/pull/7.diff",
        "github.com/o/r/releases/download/v1/a.zip",
        "github.com/o/r/blob/main%2F..%2F..%2F..%2Fuser",
        "github.com/o/r/tree/--upload-pack=x",
        "github.com/o/r/tree/main%0Ax",
        "github.com/o/r/tree/main/a%5C..%5Cb",
        "github.com/-o/r",
        "github.com/o/...git",
        "github.com.example.com/o/r",
        "github.com:8443/o/r",
        "gist.github.com/someone",
    ],
)
def test_other_addresses_are_left_to_the_ordinary_page(address):
    assert parse(f"https://{address}") is None


@pytest.mark.parametrize(
    ("fragment", "lines"),
    [("L3", (3, 3)), ("L10-L20", (10, 20)), ("L20-10", (10, 20)), ("L2C5-L4C1", (2, 4)), ("License", None)],
)
def test_line_fragments(fragment, lines):
    assert line_range(fragment) == lines


def test_tree_opens_source_before_tests_and_counts_what_stays_closed():
    paths = [f"{folder}/f{n:02}" for folder in ("tests", "src/main/java") for n in range(60)]
    lines = draw([*paths, "README.md", "vendored/"]).split("\n")
    assert lines[:2] == ["src/main/java/", "  f00"]
    assert lines[-3:] == ["tests/ (60 files)", "vendored/", "README.md"]


def test_tree_of_a_huge_folder_says_how_much_is_left_out():
    assert draw(f"f{n}" for n in range(5000)).endswith("… and 4,800 more")
