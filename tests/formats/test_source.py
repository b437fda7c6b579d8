import pytest
from click.testing import CliRunner

import forage
from forage.faces.cli.extract import extract
from tests.formats.samples import read, zipped

# Before, the definition that is asked for, and after.
CASES = {
    ("a.py", "Pool.take"): (
        '# Not a title\nTEXT = """\ndef take(): pass\n"""\nclass Pool:\n',
        "    # Blocks.\n    @timed\n    async def take(\n        self,\n    ):\n        return 1",
        "\n\n    def give(self): ...\n",
    ),
    ("a.js", "take"): (
        "const x = require('x'); // its own\n",
        "/** Blocks. */\nexport const take = async () => {\n  return '}';\n};",
        "\nfunction give() {}\n",
    ),
    ("a.js", "Pool.take"): ("(function () {\n", "Pool.prototype.take = function () {\n};", "\n})();"),
    ("a.ts", "Pool.take"): ("class Pool<T> {\n", "  // Blocks.\n  @timed\n  take(): T {\n  }", "\n}\n"),
    ("a.tsx", "Row"): ("type P = {};\n", "export default function Row(p: P) {\n  return <b />;\n}", "\n"),
    ("a.go", "Pool.Take"): (
        "package p\n\n",
        "// Take blocks.\nfunc (p *Pool[T]) Take() {\n}",
        "\nvar x = 1\n",
    ),
    ("a.go", "Pool"): ("package p\ntype (\n\tA int\n", "\t// Pool holds.\n\tPool struct {\n\t}", "\n)\n"),
    ("a.rs", "Pool::take"): (
        "impl<T> Source for Pool<T> {\n",
        "    /// Blocks.\n    #[inline]\n    fn take(&self) {\n    }",
        "\n    fn give(&self) {}\n}\n",
    ),
    ("A.java", "Pool.take"): (
        "class Pool {\n",
        "  /** Blocks. */\n  @Override\n  public T take() {\n  }",
        "\n}",
    ),
    ("a.c", "take"): ("#include <a.h>\n\n", "/* Blocks. */\nstatic char **\ntake(void)\n{\n}", "\nint x;\n"),
    ("a.h", "take"): (
        "BEGIN_DECLS\n\n",
        "/* Blocks. */\nAPI int CALL take(int n) __THROW __nonnull ((1));",
        "\n",
    ),
    ("a.h", "Pool::take"): ("class LIB_API Pool {\n", "  // Blocks.\n  int& take() const;", "\n};\n"),
    ("a.cpp", "Pool::take"): ("namespace n {\n", "template <class T>\nT Pool<T>::take() {\n}", "\n}\n"),
    ("paste", "take"): ("import os\n\n", "def take():\n    # Now.\n    pass", "\n"),
}


@pytest.mark.parametrize(("name", "wanted"), CASES)
def test_a_definition_comes_whole_with_its_comment_and_lines(section, name, wanted):
    before, own, after = CASES[name, wanted]
    document = read((before + own + after).replace("\n", "\r\n").encode(), name)
    assert (document.markdown, document.title) == (before + own + after, "")
    assert section(document, wanted) == own
    lines = f" L{before.count(chr(10)) + 1}-{(before + own).count(chr(10)) + 1}"
    assert any(part.title.endswith(lines) for part in document.parts)


async def test_a_fragment_names_a_function(client, web):
    url = web.reply(
        "/a.py", "class A:\n    def f(self): 1\nclass B:\n    def f(self): 2\n", type="text/plain"
    )
    text = (await client.fetch(f"{url}#B.f")).text
    assert "f(self): 2" in text and "f(self): 1" not in text


def test_a_passage_names_its_function():
    steps = "".join(f"        step_{n} = {'quokka' if n == 150 else n}\n" for n in range(300))
    document = read(f"class Pool:\n    def take(self):\n{steps}", "a.py")
    assert forage.focus(document, "quokka")[0].headings == ("class Pool L1-302", "take() L2-302")


@pytest.mark.parametrize("name", ["a.sh", "a.rb", "Dockerfile", "requirements.txt", ".gitignore"])
def test_a_comment_in_any_other_code_is_no_heading(name):
    document = read("# Set-up\n\nrun\n", name)
    assert (document.parts, document.title) == ((), "")


def test_minified_code_gets_one_entry_a_line():
    assert len(read("".join(f"function f{n}(){{}}" for n in range(500)), "a.js").parts) == 1


def test_a_file_that_stops_before_a_body_is_still_outlined(section):
    assert section(read("def whole():\n    pass\nclass Pool:\n", "a.py"), "whole") == "def whole():\n    pass"


@pytest.mark.parametrize(
    ("file", "name", "text"),
    [
        (
            "a.py",
            "f",
            "@overload\ndef f(): ...\n@t.overload\ndef f(a): ...\ndef f(a):\n    pass",
        ),
        ("a.ts", "f", "/** One. */\nexport function f(a: 1): 1;\nexport function f(a) {\n}"),
        ("a.py", "TABLE", "# By id.\nTABLE = {\n    1: 2,\n}"),
        ("a.js", "default", "// Runs.\nexport default async () => {\n  go()\n}"),
        ("a.js", "handle", "app.get('/', function handle() {\n})"),
        ("a.js", "takes one", "// Slow.\nit('takes one', () => {\n  go()\n})"),
    ],
)
def test_overloads_tables_default_exports_and_tests_come_whole(section, file, name, text):
    assert section(read(f"before()\n\n{text}\n\nafter()\n", file), name) == text


def test_extract_takes_a_place_after_a_file_or_a_member(tmp_path):
    code = "def take():\n    pass\n\n\ndef give():\n    pass\n"
    (tmp_path / "a.py").write_text(code)
    (tmp_path / "a.zip").write_bytes(zipped({"a.py": code}))
    for name in ("a.py#give", "a.zip#a.py#give"):
        printed = CliRunner().invoke(extract, [f"{tmp_path}/{name}"]).output
        assert "def give" in printed and "def take" not in printed
