import contextlib
import random
import zipfile

import pytest

from forage import ForageError
from tests.formats.samples import FILES, edited, failure, read, sample, zipped

GUIDES = ("guide.docx", "guide-libreoffice.docx", "guide.odt", "guide.epub")
OTHERS = ("talk.pptx", "talk.odp", "costs.xlsx", "costs.ods")


@pytest.mark.parametrize("name", GUIDES)
def test_a_text_keeps_its_structure_and_its_code(section, name):
    document = read(sample(name))
    assert (document.title, document.author) == ("Relay operations guide", "Ada Example")
    for block in (
        "Relay needs **two** ports and *one* disk.[^1] Set `retry_limit` in the [settings file](https://",
        "a * b_c < d stays as typed. Größe, 上限.",
        "1. Unpack the archive.\n2. Start the daemon:\n   - in the foreground\n   - as a service\n3. Check",
        "> Never build as root.",
        "2^31 is the ceiling",
        "[^1]: A spinning disk is enough.",
    ):
        assert block in document.markdown
    code = 'def build(target):\n    if target:\n\n        return  "two  spaces"\n```'
    assert code in section(document, "From source")
    assert "| `mode` |  | Either fast \\| safe |\n| `grace` | 1.50 |" in section(document, "Limits")


def test_word_s_revisions_fields_boxes_and_equations():
    def run(text, properties=""):
        return f"<w:r><w:rPr>{properties}</w:rPr><w:t xml:space='preserve'>{text}</w:t></w:r>"

    def field(kind):
        return f"<w:r><w:fldChar w:fldCharType='{kind}'/></w:r>"

    paragraph = (
        f"<w:p>{run('Ke', '<w:b/>')}{run('ep', '<w:b/>')}<w:del>{run(' old')}</w:del>"
        f"<w:ins>{run(' new ')}</w:ins>"
        f'{run("unseen", "<w:vanish/>")}{field("begin")}<w:r><w:instrText>HYPERLINK "https://b.test/"</w:instrText></w:r>'
        f"{field('separate')}{run('link')}{field('end')}{run('.')}"
        f"<w:r><w:txbxContent><w:p>{run('# Boxed &lt;b&gt;')}</w:p></w:txbxContent></w:r></w:p>"
    )
    document = read(edited("guide.docx", "word/document.xml", "<w:body>", f"<w:body>{paragraph}"))
    assert document.markdown.startswith("**Keep** new [link](https://b.test/).\n\n\\# Boxed")
    assert "$πr^{2}$" in document.markdown


def test_word_s_symbols_forms_charts_and_diagrams():
    controls = (
        "<checkBox><default val='0'/><checked/></checkBox>",
        "<checkBox><default val='0'/></checkBox>",
        "<ddList><result val='1'/><listEntry val='a'/><listEntry val='b'/></ddList>",
    )
    runs = (
        "<sym font='Wingdings' char='F0FC'/><sym font='Symbol' char='F0A3'/><t>5</t>"
        + "".join(f"<fldChar><ffData>{control}</ffData></fldChar>" for control in controls)
        + "<chart r:id='c'/><relIds r:dm='d'/>"
    )
    with zipfile.ZipFile(FILES / "guide.docx") as archive:
        members = {path: archive.read(path).decode() for path in archive.namelist()}
    main, relations = "word/document.xml", "word/_rels/document.xml.rels"
    members[main] = members[main].replace("<w:body>", f"<w:body><p><r>{runs}</r></p>")
    members[relations] = '<a><a Id="c" Target="c.xml"/><a Id="d" Target="d.xml"/></a>'
    members["word/c.xml"] = "<a><ser><tx><v>Load</v></tx><val><pt idx='0'><v>7</v></pt></val></ser></a>"
    members["word/d.xml"] = "<a><ptLst><pt><t><p><r><t>Plan</t></r></p></t></pt></ptLst></a>"
    markdown = read(zipped(members)).markdown
    assert markdown.startswith("✓≤5☒☐b\n\nChart:")
    assert all(text in markdown[:80] for text in ("Load", "7", "- Plan"))


@pytest.mark.parametrize("name", ["talk.pptx", "talk.odp"])
def test_slides_are_sections_with_their_notes(section, name):
    document = read(sample(name))
    assert section(document, "Why queues") == (
        "## Slide 1: Why queues\n\n- Bursts are absorbed\n  - up to the limit\n- Workers restart safely\n\n"
        "Speaker notes:\n\nMention the outage in March."
    )
    assert "| p99 | 340 |" in section(document, "slide 2")
    assert section(document, "slide 3") == "## Slide 3\n\nA slide with no title."
    assert "2. Tune, as the [manual](https://relay.example/tuning) says" in document.markdown


def test_each_series_of_a_scatter_chart_keeps_its_own_x_values():
    def series(name, x, y):
        values = f"<xVal><pt idx='0'><v>{x}</v></pt></xVal><yVal><pt idx='0'><v>{y}</v></pt></yVal>"
        return f"<ser><tx><v>{name}</v></tx>{values}</ser>"

    with zipfile.ZipFile(FILES / "talk.pptx") as archive:
        members = {path: archive.read(path) for path in archive.namelist()}
    slide, relations = "ppt/slides/slide3.xml", "ppt/slides/_rels/slide3.xml.rels"
    members[slide] = members[slide].replace(b"</p:spTree>", b'<chart r:id="c"/></p:spTree>')
    members[relations] = '<Relationships><Relationship Id="c" Target="../chart.xml"/></Relationships>'
    members["ppt/chart.xml"] = f"<chartSpace>{series('A', 1, 2.5)}{series('B', 3, 4.0)}</chartSpace>"
    assert (
        "| A x | A y | B x | B y |\n|---|---|---|---|\n| 1 | 2.5 | 3 | 4 |" in read(zipped(members)).markdown
    )


def with_part(name, holder, end, kind, path, content):
    """A sample whose part `holder` refers to one more, from just before `end`."""
    with zipfile.ZipFile(FILES / name) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    members[holder] = members[holder].replace(end.encode(), f'<{kind} r:id="c"/>{end}'.encode())
    folder, _, file = holder.rpartition("/")
    relations = f'<a><a Id="c" Type="/{kind}" Target="/{path}"/></a>'
    return read(zipped(members | {f"{folder}/_rels/{file}.rels": relations, path: content})).markdown


def points(*values):
    return "".join(f"<pt idx='{at}'><v>{value}</v></pt>" for at, value in enumerate(values))


@pytest.mark.parametrize(
    ("categories", "labels"),
    [
        (f"<lvl>{points('SF', 'LA')}</lvl><lvl>{points('US')}</lvl>", ("US / SF", "US / LA")),
        (f"<formatCode>m/d/yy</formatCode>{points(46053, 46054.5)}", ("2026-01-31", "2026-02-01 12:00:00")),
        (points("1.10", "007"), ("1.10", "007")),
    ],
)
def test_a_chart_keeps_its_groups_dates_units_and_axes(categories, labels):
    series = f"<ser><cat>{categories}</cat><val><formatCode>0%</formatCode>{points(0.07, 1)}</val></ser>"
    axis = "<valAx><title><p><t>Load</t></p></title></valAx>"
    chart = f"<a><chart><title><v>Use</v></title><plotArea>{series}{axis}</plotArea></chart></a>"
    markdown = with_part("talk.pptx", "ppt/slides/slide3.xml", "</p:spTree>", "chart", "c.xml", chart)
    assert "Chart: Use (axes: Load)" in markdown and "| {} | 7% |\n| {} | 100% |".format(*labels) in markdown


@pytest.mark.parametrize(
    ("path", "content", "says"),
    [
        ("a.html", "<html><head><title>T</title></head><body><h1>A = é</h1></body></html>", "\n# A = é"),
        (
            "a.mht",
            "Content-Type: text/html; charset=latin1\n"
            "Content-Transfer-Encoding: quoted-printable\n\n<h1>A =3D =E9",
            "\n# A = é",
        ),
        ("a.rtf", "{}", "not shown: a.rtf"),
    ],
)
def test_a_page_that_an_exporter_put_into_a_word_file(path, content, says):
    assert says in with_part("guide.docx", "word/document.xml", "</w:body>", "altChunk", path, content)


def test_a_sheet_s_text_boxes_and_a_slide_s_comments():
    box = "<txBody><p><r><t>Net of tax</t></r></p></txBody>"
    drawing = f"<a><sp>{box}</sp><Fallback>{box}</Fallback></a>"
    sheet = with_part("costs.xlsx", "xl/worksheets/sheet1.xml", "</worksheet>", "drawing", "d.xml", drawing)
    assert sheet.count("Text box: Net of tax") == 1
    comments = f"<a><cm><text>Old</text></cm><cm>{box}</cm></a>"
    slides = with_part("talk.pptx", "ppt/slides/slide3.xml", "</p:sld>", "comments", "c.xml", comments)
    assert "[comment: Old]\n\n[comment: Net of tax]" in slides


@pytest.mark.parametrize("name", ["costs.xlsx", "costs.ods", "costs.xls"])
def test_sheets_are_tables_with_dates_as_dates(section, name):
    document = read(sample(name))
    costs = section(document, "Costs")
    assert "3 rows, 5 columns: Item, Due, Amount, Share, Paid\n\nHosting costs, first quarter" in costs
    share = "0.25" if name.endswith("xls") else "25%"
    assert f"| Disks \\| spare | 2026-01-31 | 1200.5 | {share} |" in costs
    assert ("25% is 0.25" in "".join(document.notes)) == name.endswith("xls")
    assert "| Two<br>lines | 2026-02-01 14:30:00 | 3 |  |" in costs and "| Total |  | 1203.5 |" in costs
    assert section(document, "Hosts").endswith("| Host | Serial |\n| --- | --- |\n| alpha | 007 |")


@pytest.mark.parametrize("name", ["units.xlsx", "units.ods"])
def test_cells_keep_their_units_links_and_comments(name):
    markdown = read(sample(name)).markdown
    assert "| [Disks](https://relay.example/disks?a=1&b=2#top) | 00501 | 12.345% |" in markdown
    assert "| Hosts [comment: Ask Ada & Bo first.] | 10001 | -7% |" in markdown
    units = "€1200.5 | 12.5 ms" if name.endswith("xlsx") else "1200.5 EUR | 12.5"
    assert f"| {units} | 45000 |" in markdown
    assert markdown.endswith("Comment on an empty cell: To be filled in.")


def with_cell(cell):
    return edited("costs.xlsx", "xl/worksheets/sheet2.xml", "</sheetData>", f"<row>{cell}</row></sheetData>")


def test_errors_and_formulas_without_a_value_are_not_empty_cells():
    cells = '<c r="B4" t="e"><f>1/0</f><v>#DIV/0!</v></c><c r="C4"><f>B3&amp;1</f><v></v></c>'
    assert "| #DIV/0! | =B3&1 |" in read(with_cell(cells)).markdown


def test_a_far_value_is_refused_but_a_far_format_is_not():
    assert failure(with_cell('<c r="XFD1048576"><v>1</v></c>')).kind == "too_large"
    assert "alpha" in read(with_cell('<c r="XFD1048576" s="1"/>')).markdown


def test_locked_files_say_so():
    assert "password" in failure(sample("locked.docx")).message
    entry = "<manifest:file-entry><manifest:encryption-data/></manifest:file-entry></manifest:manifest>"
    assert (
        "password"
        in failure(edited("guide.odt", "META-INF/manifest.xml", "</manifest:manifest>", entry)).message
    )


def test_entities_and_deep_markup_are_refused():
    entity = '?><!DOCTYPE a [<!ENTITY a "b">]>'
    assert "entities" in failure(edited("guide.docx", "word/document.xml", "?>", entity)).message
    deep = "<w:body>" + "<w:sdt>" * 5000 + "</w:sdt>" * 5000
    assert failure(edited("guide.docx", "word/document.xml", "<w:body>", deep)).kind == "too_large"


@pytest.mark.parametrize("name", [*GUIDES, *OTHERS, "costs.xls"])
def test_a_file_that_was_cut_off_says_so(name):
    assert "cut off" in failure(sample(name)[: len(sample(name)) // 2]).message


@pytest.mark.parametrize("name", [*GUIDES, *OTHERS])
def test_a_missing_or_damaged_member_is_read_around_or_named(name):
    with zipfile.ZipFile(FILES / name) as archive:
        members = {path: archive.read(path) for path in archive.namelist()}
    parts = [path for path in members if "Layout" not in path]
    for path in random.Random(1).sample(parts, 8):
        for changed in (members | {path: members[path][:200]}, {p: members[p] for p in members if p != path}):
            with contextlib.suppress(ForageError):
                assert read(zipped(changed)).markdown


async def test_a_document_is_told_by_its_content(client, web):
    page = await client.fetch(
        web.reply("/download.html", sample("talk.pptx"), type="text/html"), focus="outage"
    )
    assert "Mention the outage" in page.text


def test_a_manifest_that_is_not_well_formed_does_no_harm():
    data = edited("guide.odt", "META-INF/manifest.xml", "xmlns:manifest", "other")
    assert read(data).markdown == read(sample("guide.odt")).markdown


def test_rtf_is_said_to_be_source():
    source = r"{\rtf1\ansi caf\'e9\par}"
    assert "soffice --convert-to" in read(source.encode()).notes[0]
    assert read(source.encode(), mode="raw").notes == ()
