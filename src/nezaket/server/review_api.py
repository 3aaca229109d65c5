"""The review page, and the two calls with which it reads and saves files."""

import io
import tempfile
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from nezaket.errors import InputError
from nezaket.server.guard import MAX_UPLOAD_BYTES, UPLOAD_PREFIX
from nezaket.server.responses import json_response
from nezaket.tables import delimited
from nezaket.tables.cells import as_text
from nezaket.tables.columns import find_text
from nezaket.tables.files import format_of, open_table
from nezaket.tables.output import Output
from nezaket.tables.table import CellBatch, Layout, ReadOptions

MAX_ROWS = 100_000
MAX_CHARACTERS = MAX_UPLOAD_BYTES // 2
"""So that the results of any file that opens can be sent back to be saved."""

_PAGE = Path(__file__).parent / "page"


class Sheet(BaseModel):
    columns: Annotated[list[str], Field(fail_fast=True)]
    rows: Annotated[list[Annotated[list[str], Field(fail_fast=True)]], Field(fail_fast=True)]


def _read(path: Path, name: str, options: ReadOptions) -> Response:
    with open_table(path, options, name) as table:
        content: dict[str, Any] = {"columns": table.layout.columns, "rows": [], "texts": []}
        try:
            text = find_text(table, options.column)
        except InputError:
            return json_response({"choices": [name for name, _ in table.fields]})
        characters = 0
        for batch in table.batches:
            rows = [list(map(as_text, row)) for row in batch.cells(table.layout.columns)]
            content["rows"] += rows
            content["texts"] += map(as_text, batch.values(text))
            characters += sum(len(cell) + 3 for row in rows for cell in row)
            if len(content["rows"]) > MAX_ROWS or characters > MAX_CHARACTERS:
                raise InputError(
                    f"the page takes {MAX_ROWS:,} rows and {MAX_CHARACTERS:,} characters; "
                    "use nezaket scan for a larger file"
                )
    return json_response({**content, "notes": table.notes})


def add_routes(app: FastAPI) -> None:
    app.mount("/page", StaticFiles(directory=_PAGE))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html")

    @app.post(f"{UPLOAD_PREFIX}read", include_in_schema=False)
    async def read(
        request: Request,
        name: str,
        column: str | None = None,
        sheet: str | None = None,
        header: bool = True,
    ) -> Response:
        """The cells and texts of the file in the body, or the `choices` for its text column."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"upload.{format_of(Path(name)) or 'txt'}")
            with path.open("wb") as file:
                async for chunk in request.stream():
                    file.write(chunk)
            return await run_in_threadpool(
                _read, path, name, ReadOptions(column, sheet=sheet, header=header)
            )

    @app.post(f"{UPLOAD_PREFIX}save", include_in_schema=False)
    def save(sheet: Sheet) -> Response:
        """The rows as a CSV file for Excel."""
        file = io.BytesIO()
        output = Output("csv", Layout("xlsx", sheet.columns, from_excel=True), {})
        with delimited.writer(file, output) as write:
            write(CellBatch(sheet.rows, list(range(len(sheet.rows)))), {})
        return Response(file.getvalue(), media_type="text/csv")
