import csv
import datetime
import gzip
import io
import json
import zipfile

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
import xlsxwriter

from nezaket import InputError
from nezaket.tables import source, xlsx
from nezaket.tables.labelled import read_columns, read_labelled
from nezaket.tables.table import ReadOptions
from support import read_back

ROWS = [
    ["no", "İçerik", "tutar"],
    ["007", 'Şu "ığdır" yolu, güzel; ama uzun', "12,5"],
    ["1234567890123456789", "ilk satır\nikinci satır", "NA"],
    ["3", "çay içelim mi", ""],
]


def saved(separator=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **dialect).writerows(ROWS)
    return text.getvalue()


def texts_of(tmp_path, name, content, **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_columns(tmp_path / name, ReadOptions(**options))[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1254"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("title", ["", "Ocak raporu\r\n\r\n", "Yorumlar{0}{0}\r\n", "sep={0}\r\n"])
@pytest.mark.parametrize("name", ["a.csv", "A.TXT"])
def test_ways_to_save_one_table(tmp_path, encoding, separator, title, name):
    content = title.format(separator) + saved(separator) + f"\r\n{separator * 2}\r\n"
    (tmp_path / name).write_bytes(content.encode(encoding))
    assert read_back(tmp_path / name) == ROWS


@pytest.mark.parametrize(
    "dialect", [{"quoting": csv.QUOTE_ALL}, {"lineterminator": "\r", "quoting": csv.QUOTE_ALL}]
)
def test_gzip_and_full_quoting(tmp_path, dialect):
    (tmp_path / "a.tsv.gz").write_bytes(gzip.compress(saved("\t", **dialect).encode()))
    assert read_back(tmp_path / "a.tsv.gz") == ROWS


@pytest.mark.parametrize(
    "texts",
    [
        ['"açılan söz', "arada kalan", 'kapanan söz"'],
        ['"Alıntı" dedi', "düz"],
        ["düz", '"hiç kapanmayan'],
    ],
)
def test_stray_quotes_in_a_tab_file_are_text(tmp_path, texts):
    assert texts_of(tmp_path, "a.tsv", "id\ttweet\n" + "".join(f"1\t{t}\n" for t in texts)) == texts


@pytest.mark.parametrize("padding", range(3))
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_character_across_the_end_of_the_sample(tmp_path, padding, encoding):
    lines = ["x" * padding + "ilk", *["ş😀ğ😀ı😀ç" * 5] * 12_000]
    assert texts_of(tmp_path, "a.txt", "\n".join(lines).encode(encoding)) == lines


@pytest.mark.parametrize(
    ("name", "content", "options", "texts"),
    [
        ("a.csv", "YORUM\nbir, iki\nüç; dört\n", {}, ["bir, iki", "üç; dört"]),
        ("a.csv", 'yorum\n"bir, iki"\n"üç\ndört"\n', {}, ["bir, iki", "üç\ndört"]),
        ("a.csv", ",text\n0,bir\n", {}, ["bir"]),
        ("a.csv", "no,görüş\n1,çok iyi olmuş\n", {}, ["çok iyi olmuş"]),
        ("a.csv", "no,tür,not\n1,mesaj,çok iyi\n2,mesaj,pek kötü\n", {}, ["çok iyi", "pek kötü"]),
        ("a.csv", "a,a,\n1,bir,x\n", {"column": "2"}, ["bir"]),
        ("a.csv", "1,çok iyi\n2,pek kötü\n", {"header": False}, ["çok iyi", "pek kötü"]),
        ("a.csv", "text,id\n", {}, []),
        ("a.csv", "Yorumlar;;\nNo;Kişi;Açıklama\n1;ali;çok iyi\n", {}, ["çok iyi"]),
        ("a.csv", "Yorumlar\nNo;Kişi;Açıklama\n1;ali;çok iyi\n", {}, ["çok iyi"]),
        ("a.csv", "Tarih:;01.01.2027\nNo;Görüş;Puan\n1;çok iyi;5\n", {}, ["çok iyi"]),
        ("a.csv", "Ocak raporu\nyorum\nçok iyi\n", {}, ["çok iyi"]),
        ("a.csv", ",Görüş\n0,bir\n1,iki\n", {"column": "2"}, ["bir", "iki"]),
        (
            "a.csv",
            "Görüş\nçok iyi\nselam, iyi günler\nevet, öyle\n",
            {},
            ["çok iyi", "selam, iyi günler", "evet, öyle"],
        ),
        ("a.csv", "comment,Görüş\n1,çok iyi\n", {}, ["çok iyi"]),
        ("a.txt", "bir\niki\n", {"column": "1"}, ["bir", "iki"]),
        ("a.json", '{"text": "bir", "mentions": [{"name": "Ali Veli"}]}', {}, ["bir"]),
        ("a.json", '{"data": {"comments": ["bir", "iki"]}}', {}, ["bir", "iki"]),
        ("a.txt", "bir, iki\n\nyorum\n", {}, ["bir, iki", "", "yorum"]),
        ("a.txt", "selam, mesaj\n", {}, ["selam, mesaj"]),
        ("a.txt", "piç".encode("cp1254"), {}, ["piç"]),
        ("a.txt", "şey".encode("utf-16-le"), {"encoding": "utf-16-le"}, ["şey"]),
        ("a.jsonl", '{"post": {"body": "bir"}, "n": 1}\n\n{"post": {}}\n', {}, ["bir", ""]),
        ("a.jsonl", '{"a": {"b": "bir"}, "text": "x"}\n', {"column": "a.b"}, ["bir"]),
        ("a.json", ' [ "bir" , {"text": "iki"} ] ', {}, ["bir", "iki"]),
        ("a.json", '{"name": "x",\n"messages": [{"text": "bir"}]}', {}, ["bir"]),
        ("a.json", '{"text": "bir"}\n{"text": "iki"}\n', {}, ["bir", "iki"]),
        ("a.json", "[]", {}, []),
    ],
)
def test_finding_the_texts(tmp_path, name, content, options, texts):
    assert texts_of(tmp_path, name, content, **options) == texts


def test_turkish_letters_and_quoting_that_start_late(tmp_path):
    content = "id\ttext\n" + "1\tplain\n" * 200_000 + '2\t"şu ""söz""\nbitti"\n'
    assert texts_of(tmp_path, "a.tsv", content.encode("cp1254"))[-1] == 'şu "söz"\nbitti'


def test_formulas_give_their_result_or_else_their_text(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["text", "bir"])
        sheet.write_formula("A3", "=UPPER(A2)", value="BİR")
        sheet.write_formula("A4", "=iki kelime", value="")
    assert read_back(tmp_path / "a.xlsx")[1:] == [["bir"], ["BİR"], ["=iki kelime"]]


def test_a_json_list_longer_than_the_window(tmp_path):
    texts = [f'{n} şöyle "böyle" ]' * 9 for n in range(15_000)]
    assert texts_of(tmp_path, "a.json", json.dumps([{"text": t} for t in texts], indent=1)) == texts


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "it is empty"),
        ("a.csv", "id\n1\n2\n", "cannot tell which column"),
        ("a.csv", "id,text\n1,bir\n2,iki,üç\n3,dört\n", "line 3 has 3 cells"),
        ("a.csv", "id,text,n\n1,bir,1\n2,ik", "line 3 has 2 cells"),
        ("a.csv", 'id,text\n1,bir\n2,"iki\n3,üç\n', "line 3 is malformed or cut short"),
        ("a.csv", "soru,cevap\nne var,iyi bir şey\n", "'soru', 'cevap'. Name one with --column"),
        ("a.csv", "text,yorum\nbir,iki\n", "Name one with --column"),
        ("a.csv", "1,ilk yorum bu\n2,ikinci yorum bu\n", "--no-header"),
        ("a.csv", "text\nşöyle böyle\n".encode() + b"\xfe\n", "mixed encodings"),
        (
            "a.csv",
            b"text\n" + "şöyle\n".encode() * 200_000 + b"\xfe\n",
            "line 200002 is not utf_8",
        ),
        ("a.csv", "text\nselam 😀\n".encode() + b"\xf0\x9f", "mixed encodings"),
        ("a.csv", "ali,ilk yorum\nveli,ikinci yorum\n", "--no-header"),
        ("a.csv", bytes(range(256)) * 9, "binary"),
        ("a.csv", bytes(5000), "binary"),
        ("a.csv.gz", gzip.compress(b"text\n" + b"bir\n" * 999)[:-12], "cut short"),
        ("a.txt", "x" * 10_000_001, "line 1 has over 10,000,000 characters"),
        ("a.jsonl", '{"text": "bir"}\n{"text": \n', "line 2 is malformed"),
        ("a.jsonl", '{"text": "bir"}\n5\n', "record 2 should be an object"),
        ("a.jsonl", '{"a":' * 200 + "1" + "}" * 200, "nested more than 100"),
        ("a.json", "[" * 100_000, "nested more than 100"),
        ("a.json", '[{"text": "bir"}, {"text": "iki"}', "cut short after record 2"),
        ("a.json", '[{"text": "bir"}] [1]', "malformed"),
        ("a.parquet", b"PAR1\x15 and no more", "not a whole Parquet"),
        ("a.xlsx", b"PK\x03\x04 and no more", "not a whole xlsx"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "old .xls"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_faults_are_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        texts_of(tmp_path, name, content)


def test_unpacked_sizes_have_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "MAX_UNPACKED_BYTES", 10**6)
    monkeypatch.setattr(xlsx, "MAX_UNPACKED_BYTES", 10**6)
    with pytest.raises(InputError, match="unpacks to"):
        texts_of(tmp_path, "a.txt.gz", gzip.compress(b"bir\n" * 10**6))
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 10**7)
    with pytest.raises(InputError, match="unpacks to"):
        read_back(tmp_path / "a.xlsx")


def test_workbooks(tmp_path):
    path, book = tmp_path / "a.xlsx", openpyxl.Workbook()
    book.active.append(["Özet"])
    sheet = book.create_sheet("Şubat")
    for row in (
        ["Rapor"],
        [],
        ["kod", "Mesaj", "gün"],
        [7, "bir", datetime.date(2026, 2, 1)],
        [],
        [12345, 5],
    ):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(path)
    assert read_back(path) == [
        ["kod", "Mesaj", "gün"],
        ["007", "bir", datetime.date(2026, 2, 1)],
        [12345, 5, None],
    ]
    book.create_sheet("Mart").append(["yorum"])
    book.save(path)
    with pytest.raises(InputError, match="'Şubat', 'Mart'; name one of them with --sheet"):
        read_back(path)
    assert read_columns(path, ReadOptions(sheet="SUBAT")) == [["bir", "5"]]


def test_nested_parquet_fields(tmp_path):
    pyarrow.parquet.write_table(
        pyarrow.table({"post": [{"n": 1, "body": "bir"}, None]}), tmp_path / "a.parquet"
    )
    assert read_columns(tmp_path / "a.parquet", ReadOptions(column="post.body")) == [["bir", ""]]


@pytest.mark.parametrize(
    "labels", [("OFF", "NOT"), (" off ", "Not"), ("1", "0.0"), ("EVET", "HAYIR"), ("grp", "not")]
)
def test_labels_as_people_write_them(tmp_path, labels):
    (tmp_path / "a.csv").write_text("Etiket;Metin\n{};bir\n{};iki\n".format(*labels))
    assert read_labelled(tmp_path / "a.csv", ReadOptions()).offensive == [True, False]


@pytest.mark.parametrize(
    ("label", "message"), [("", "line 3: the row has no label"), ("-1", "line 3.*--positive")]
)
def test_labels_are_never_guessed(tmp_path, label, message):
    (tmp_path / "a.csv").write_text(f"text,label\nbir,1\niki,{label}\n")
    with pytest.raises(InputError, match=message):
        read_labelled(tmp_path / "a.csv", ReadOptions())
