import datetime
import decimal

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nezaket import InputError
from nezaket.tables.cells import would_run_as_formula
from nezaket.tables.files import create_table, format_of, open_table
from nezaket.tables.output import Output
from nezaket.tables.table import CellBatch, Layout, ReadOptions
from support import read_back

cell = st.text(
    st.sampled_from('aşİ0 ,;|\t\n\r"\\=@😀<>')
    | st.characters(min_codepoint=32, exclude_categories=["Cs", "Cn"]),
    max_size=12,
)


def write(path, columns, rows, **options):
    with create_table(path, Output(format_of(path), Layout("csv", columns), {}, **options)) as add:
        add(CellBatch(rows, list(range(len(rows)))), {})


def copy(source, target):
    with (
        open_table(source, ReadOptions()) as table,
        create_table(target, Output(format_of(target), table.layout, {})) as add,
    ):
        for batch in table.batches:
            add(batch, {})
    return target


@pytest.mark.parametrize(
    "ending", ["csv", "tsv", "csv.gz", "json", "jsonl", "jsonl.gz", "parquet", "xlsx"]
)
@settings(max_examples=40)
@given(rows=st.lists(st.tuples(cell, cell), min_size=1, max_size=5))
def test_round_trips(tmp_path, ending, rows):
    table = [["id", "text", "note"], *([f"00{n}", *row] for n, row in enumerate(rows))]
    write(tmp_path / f"a.{ending}", table[0], table[1:], keep_formulas=True)
    assert [[each or "" for each in row] for row in read_back(tmp_path / f"a.{ending}")] == table


def test_json_keeps_digits_nesting_and_broken_surrogates(tmp_path):
    content = '{"id": 12345678901234567890, "p": 1.10, "a": {"b": [null, true]}, '
    content += '"text": "ş\\ud83d"}\n{"text": "x"}\n'
    (tmp_path / "a.jsonl").write_text(content, "utf-8")
    assert copy(tmp_path / "a.jsonl", tmp_path / "b.jsonl").read_text("utf-8") == content
    row = ["12345678901234567890", "1.10", '{"b": [null, true]}', "ş\\ud83d"]
    assert read_back(copy(tmp_path / "a.jsonl", tmp_path / "b.csv"))[1] == row
    assert read_back(copy(tmp_path / "a.jsonl", tmp_path / "b.parquet"))[1] == [
        row[0],
        1.1,
        *row[2:],
    ]


def test_parquet_keeps_its_types(tmp_path):
    table = pyarrow.table(
        {
            "id": pyarrow.array([2**63 + 1], pyarrow.uint64()),
            "at": pyarrow.array([1], pyarrow.timestamp("ns")),
            "day": [datetime.date(2026, 1, 2)],
            "price": [decimal.Decimal("1.10")],
            "text": ["bir"],
        }
    )
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    assert pyarrow.parquet.read_table(copy(tmp_path / "a.parquet", tmp_path / "b.parquet")) == table
    row = [
        "9223372036854775809",
        "1970-01-01 00:00:00.000000001",
        datetime.date(2026, 1, 2),
        1.1,
        "bir",
    ]
    assert read_back(copy(tmp_path / "a.parquet", tmp_path / "b.xlsx"))[1] == row


def test_text_stays_text_in_a_workbook(tmp_path):
    texts = ["=1+1", "+90 555", "-x", "@ali", "007", "{=A1}", "http://ornek.com", "<r><t>x</t></r>"]
    write(tmp_path / "a.xlsx", ["text"], [[text] for text in texts])
    cells = [
        row[0] for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active.iter_rows(min_row=2)
    ]
    assert [(each.data_type, each.value) for each in cells] == [("s", text) for text in texts]


def test_only_what_a_spreadsheet_would_run_is_marked_in_a_csv(tmp_path):
    formulas = [
        "=1+1",
        " =A1",
        "+SUM(A1:A2)",
        "@SUM(1)",
        "-2+3",
        "-1+cmd|' /C x'!A0",
        '@a HYPERLINK("x")',
        "-a+KÖPRÜ(B2)",
    ]
    plain = [
        "-5,3",
        "+90 555 123 45 67",
        "+90(555)123",
        "@ali selam (nasılsın)",
        "- madde",
        "-",
        "a=1",
    ]
    assert [text for text in formulas + plain if would_run_as_formula(text)] == formulas
    write(tmp_path / "a.csv", ["=x", "text"], [["-5", "=1+1"]])
    assert (tmp_path / "a.csv").read_bytes() == b"'=x,text\r\n-5,'=1+1\r\n"


def test_a_csv_from_excel_goes_back_to_excel(tmp_path):
    content = "no;yorum\r\n1,5;ığdır\r\n"
    (tmp_path / "a.csv").write_bytes(content.encode("cp1254"))
    assert copy(tmp_path / "a.csv", tmp_path / "b.csv").read_bytes() == content.encode("utf-8-sig")


def test_repeated_and_empty_names_lose_no_cell(tmp_path):
    write(tmp_path / "a.jsonl", ["a", "a", "a_2", "", ""], [list("12345")])
    assert read_back(tmp_path / "a.jsonl")[1] == list("12345")


def test_a_cell_too_long_for_a_workbook_is_refused_not_cut(tmp_path):
    with pytest.raises(InputError, match="32,768 characters"):
        write(tmp_path / "a.xlsx", ["text"], [["x" * 32_768]])
    assert not list(tmp_path.iterdir())
