"""The page and its tables. Every value is escaped here."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from nezaket.atomic import atomic_file

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto;
       padding: 0 1rem; color: #1d2329 }
h2 { margin-top: 2rem; font-size: 1.15rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem 1.2rem .3rem 0; border-bottom: 1px solid #d9dee3;
         text-align: left; vertical-align: top }
td:last-child { overflow-wrap: anywhere }
svg { width: 31rem; max-width: 100%; font-size: 13px }
svg.wide { width: 100%; margin-top: 1.5rem }
"""

TitledTable = tuple[str, list[str], list[list[str]]]


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def row(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    body = "\n".join(row("td", cells) for cells in rows)
    return f"<h2>{escape(title)}</h2>\n<table>{row('th', header)}\n{body}</table>"


def write_page(path: Path, title: str, subtitle: str, sections: Sequence[str]) -> None:
    """`sections` come from `table` and the charts."""
    page = (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; """
        """style-src 'unsafe-inline'">\n"""
        f"<title>{escape(title)}</title><style>{_STYLE}</style>\n"
        f"<h1>{escape(title)}</h1><p>{escape(subtitle)}</p>\n" + "\n".join(sections) + "</html>\n"
    )
    with atomic_file(path) as file:
        file.write(page.encode(errors="backslashreplace"))
