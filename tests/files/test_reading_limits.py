"""Small files that stand for a great many cells are refused before those are made."""

from tests.capped import capped

SETUP = r"""
import bs4, justhtml, openpyxl
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile
from explorer import read_table
from tests.files.formats import xlsx

BOOK = ZipFile(BytesIO(xlsx([("Die", "1:1"), ("1-3", "AR"), ("4-6", "DR")])))

def book(old, new, encoding="utf-8"):
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for name in BOOK.namelist():
            text = BOOK.read(name).decode()
            archive.writestr(name, text.replace(old, new).encode(encoding) if old in text else text)
    return packed.getvalue()

def merged(*ranges, encoding="utf-8"):
    merges = "".join(f'<mergeCell ref="{each}"/>' for each in ranges)
    return book("</sheetData>", f"</sheetData><mergeCells>{merges}</mergeCells>", encoding)
"""
COSTLY = {
    "'<table><tr><td colspan=140000>x</td><td rowspan=4000>y</td></tr></table>'": "200 rows",
    "'<table><tr><td colspan=1000>x<td rowspan=4000>y</table>'": "200 rows",
    "'<table><tr><td colspan=' + '9' * 5000 + '>x</table>'": "200 rows",
    "'<table><tr><td colspan=99>x<td rowspan=1000>y</table>' * 5000": "200 rows",
    "'<table><tr><td colspan=99 rowspan=999>' + 'x ' * 500_000": "200 rows",
    "'<table><tr>' + '<td>' * 400_000": "tags",
    "'<table><tr><td>' + '<b>' * 20_000": "inside one another",
    "'<table><tr><td>' + '</b>' * 400_000": "tags",
    "'<table><tr><td>' + ''.join(f'<p><b id={n}></p>' for n in range(3000))": "empty",
    "'<table><tr><td>' + '<a ' * 90_000": "empty",
    "merged('A1:XFD1048576')": "merged ranges",
    "merged('A1&#58;XFD1048576')": "merged ranges",
    "merged('A1:XFD1048576', encoding='utf-16')": "merged ranges",
    "merged(*['A1:B1'] * 30_000)": "merged ranges",
    "book('</sheetData>', '</sheetData><hyperlinks><hyperlink ref=\"A:XFD\"/></hyperlinks>')": "links",
    'book(\'<sheets>\', \'<sheets><sheet name="a" sheetId="9" r:id="rId1"/>\')': "damaged",
    "book('<worksheet', '<!DOCTYPE x [<!ENTITY a \"b\">]><worksheet')": "damaged",
    "'\\r' * 1_900_000": "200 rows",
    "'\\n' + '1,' * 500_000": "characters for a line",
}


def test_each_is_refused_within_a_second_and_200_mb():
    answers = capped(*(f"read_table({source})" for source in COSTLY), setup=SETUP)
    assert [pair for pair in zip(COSTLY.values(), answers, strict=True) if pair[0] not in pair[1]] == []
