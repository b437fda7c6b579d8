"""JSON, YAML, TOML, XML and tables."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import forage
from tests.formats.samples import failure, read

FILES = {
    "a.json": '{\n // why\n "jobs": [\n  {"name": "lint"},\n  {\n   "name": "ship",\n   "wait": 1.50,\n  }\n'
    ' ],\n "wait": 2\n}',
    "a.yml": "# why\njobs:\n  - name: lint\n\n  - name: ship\n    wait: 1.50\n\n# last\nwait: 2\n",
    "a.toml": "# why\nwait = 2\n[[jobs]]\nname = '''\n[lint]'''\n[[jobs]] #=\nname = 'ship'\nwait = 1.50\n",
    "a.xml": "<c>\n<jobs name='lint'/>\n<jobs name='ship'>\n<wait>1.50</wait>\n</jobs>\n<wait>2</wait>\n</c>",
}


@pytest.mark.parametrize("name", FILES)
def test_a_value_is_found_by_any_spelling_of_its_path(section, name):
    document = read(FILES[name], name)
    assert (document.markdown, document.title, document.notes) == (FILES[name], "", ())
    root = "/c" * name.endswith("xml")
    for path in (f"{root}/jobs/1/wait", "jobs[1].wait", "jobs.1.wait"):
        assert "1.50" in section(document, path) and "\n" not in section(document, path)
    assert "2" in section(document, "wait")
    assert "ship" in section(document, "jobs[1]") and "lint" not in section(document, "jobs[1]")
    assert section(document, "nothing.wait") is None


def test_keys_may_hold_dots_and_slashes(section):
    document = read(json.dumps({"exports": {"./a.js": 1, "b": 2}}, indent=1))
    for path in ("/exports/.~1a.js", 'exports["./a.js"]'):
        assert section(document, path).strip() == '"./a.js": 1,'


def test_minified_json_gets_lines_and_keeps_its_digits(section):
    rows = ",".join(f'{{"id":{n},"price":1.10,"big":1e400,"long":{"9" * 30}}}' for n in range(50))
    document = read(f'{{"rows":[{rows}],"end":"\u202e"}}'.encode())
    assert section(document, "/rows/7/price") == f'    {{"id":7,"price":1.10,"big":1e400,"long":{"9" * 30}}},'
    assert json.loads(document.markdown)["end"] == "\u202e"


VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=40),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=9), inner),
)


@settings(max_examples=40)
@given(st.lists(VALUES, max_size=5))
def test_laying_json_out_changes_no_value(values):
    value = {"padding": "x" * 200, "values": values}
    assert json.loads(read(json.dumps(value, ensure_ascii=False).encode(), "a.json").markdown) == value


def test_a_passage_names_its_path():
    hosts = {f"host{n}": {"role": "quokka" if n == 30 else "web", "port": n} for n in range(60)}
    best = forage.focus(read(json.dumps({"hosts": hosts}, indent=2)), "quokka")[0]
    assert best.headings == ("hosts", "host30") and '"port": 30' in best.text


def test_json_lines_and_yaml_documents_are_numbered(section):
    assert section(read('{"id": "a"}\n\n{"id": "b"}\n'), "/1") == '{"id": "b"}'
    manifests = read("kind: A\n---\nkind: Service\nmetadata:\n  name: web\n", "k.yaml")
    assert section(manifests, "Service web") == "kind: Service\nmetadata:\n  name: web"


def test_minified_xml_gets_lines_but_words_stay_together(section):
    item = "<item><p>Some <b>bold</b> words" + ", and more" * 12 + "</p><n>{}</n></item>"
    document = read(f"<?xml version='1.0'?><list>{''.join(map(item.format, range(9)))}</list>")
    assert section(document, "list.item[4].n").strip() == "<n>4</n>"
    assert "<p>Some <b>bold</b> words, and" in document.markdown


def test_xml_entities_are_neither_fetched_nor_expanded(tmp_path):
    (tmp_path / "other").write_text("outside")
    text = (
        f'<!DOCTYPE a [<!ENTITY x SYSTEM "{(tmp_path / "other").as_uri()}"><!ENTITY y "yy">]>\n<a>&x;&y;</a>'
    )
    assert read(f'<?xml version="1.0"?>\n{text}').markdown.endswith("<a>&x;&y;</a>")


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("a.json", '{"a": [1,\n# 2', "line 2"),
        ("a.json", '{"a": "b', "cut off"),
        ("a.jsonl", '{"a": 1}\n{"a": 2}\n{"a', "Line 3"),
        ("a.yaml", "# a\nb: [1,\n", "not valid YAML"),
        ("a.toml", "# a\nb = ", "not valid TOML"),
        ("a.xml", "<a>\n<b>", "cut off at line 2"),
    ],
)
def test_damaged_data_is_shown_with_its_fault(name, text, says):
    document = read(text, name)
    assert document.markdown == text and says in document.notes[0] and document.parts is not None


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", "[" * 200 + "]" * 200),
        ("a.json", "[" * 100_000),
        ("a.yaml", "[" * 100_000),
        ("a.toml", "a = " + "[" * 100_000),
        ("a.xml", "<a>" * 100_000),
    ],
    ids=range(5),
)
def test_deep_nesting_is_refused(name, text):
    assert "100 levels" in failure(text, name).message


@pytest.mark.parametrize(
    "data",
    [
        'Name,Größe\n"a, b",1.50\n"x\ny|z",2\n'.encode(),
        'Name;Größe;\r\n;;\r\na, b;1.50;\r\n\r\n"x\r\ny|z";2;\r\n'.encode("cp1252"),
        'Name\tGröße\na, b\t1.50\n"x\ny|z"\t2'.encode("utf-16"),
        'sep=:\nName:Größe\na, b:1.50\n"x\ny|z":2'.encode("utf-8-sig"),
    ],
    ids=["clean", "excel", "utf-16", "declared"],
)
def test_a_table_reads_the_same_however_it_was_saved(data):
    assert read(data, "t.csv").markdown == (
        "2 rows, 2 columns: Name, Größe\n\n"
        "| Name | Größe |\n| --- | --- |\n| a, b | 1.50 |\n| x<br>y\\|z | 2 |"
    )


def test_a_title_is_not_the_header_and_a_stray_quote_swallows_no_row():
    document = read('Stock, by shelf\n\nitem;shelf;count\n"tape;A;1\nglue;B;2\nnail;C;3\n', "t.csv")
    assert document.markdown.startswith("3 rows, 3 columns: item, shelf, count\n\nStock, by shelf\n")
    assert "| nail | C | 3 |" in document.markdown and "quote" in document.notes[0]


async def test_an_excerpt_of_a_table_repeats_its_header(client, web):
    rows = "".join(f"{n},{'quokka' if n == 900 else 'mouse'}\n" for n in range(2000))
    page = await client.fetch(
        web.reply("/export", f"number,animal\n{rows}", type="text/plain"), focus="quokka"
    )
    assert "| number | animal |" in page.text and "| 900 | quokka |" in page.text and "| 5 |" not in page.text


@pytest.mark.parametrize(
    ("text", "opening"),
    [
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n", "2 rows, 3 columns, with no header"),
        ("Country,2019,2020\nPeru,1,2\n", "1 row, 3 columns: Country, 2019, 2020"),
        ("id,tags\n1,a,b,c,d,e\n2,a,b,c,d,e\n", "2 rows, 6 columns: id, tags, (unnamed)"),
        ("Report\nby,Ann,for,,Bo\na,b,c,d,e\nx,1,2,3,4\ny,1,2,3,4\n", "2 rows, 5 columns: a, b, c, d, e"),
    ],
)
def test_neither_data_nor_notes_are_taken_for_the_header(text, opening):
    assert read(text, "a.csv").markdown.startswith(opening)


def test_quotes_inside_a_cell_stay_and_a_short_last_row_is_noted():
    assert '| "Big" disk | 5" |' in read('name\tsize\n"Big" disk\t5"\n', "a.tsv").markdown
    assert "cut off" in read("a,b,c\n1,2,3\n4,5", "a.csv").notes[0]
    assert not read("a,b,c\n1,2,3\n4,5,6", "a.csv").notes


def test_a_fragment_names_a_record(section):
    document = read('[[package]]\nname = "serde_json"\n\n[[package]]\nname = "serde"\n', "Cargo.lock")
    assert section(document, "#serde") == '[[package]]\nname = "serde"'


@pytest.mark.parametrize(
    ("opening", "header"),
    [
        ("# Exported daily, at noon\nname,age", "| name | age |"),
        ("# a;b\n" * 120 + "name,age", "| name | age |"),
        ("# Exported daily, at noon\n#name,age", "| #name | age |"),
        ("#,age", "| # | age |"),
    ],
)
def test_comments_above_a_table_are_not_its_header(opening, header):
    markdown = read(f"{opening}\nAl,1\nBo,2\n", "a.csv").markdown
    assert markdown.startswith("2 rows") and f"{header}\n| --- | --- |\n| Al | 1 |" in markdown
    assert all(line in markdown for line in opening.split("\n")[:-1])


def test_every_title_in_the_outline_is_a_section(section):
    names = ["serde", "socket.io", "@scope/name", "w" * 90]
    records = [{"name": name, "about": "x" * 1100} for name in names]
    document = read(json.dumps({"package": records, "a": 1, "a.b": 2, "": 3, "#c": 4}, indent=1))
    lines = document.markdown.split("\n")
    for part in document.parts:
        if part.shown_as not in ("name", "about"):
            assert section(document, part.title) == "\n".join(lines[part.start - 1 : part.end])
    for name in names:
        assert f'"{name}"' in section(document, name)
    assert section(document, "[1] socket.io > name").strip() == '"name": "socket.io",'
