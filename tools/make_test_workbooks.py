"""Writes one phase table into tests/sanitize/seeds/workbook, with each of four libraries.

Needs: pip install openpyxl xlsxwriter xlwt odfpy
"""

from datetime import time
from pathlib import Path

import openpyxl
import xlsxwriter
import xlwt
from odf import opendocument, table, text

DIRECTORY = Path("tests/sanitize/seeds/workbook")
HEADER = ("start", "end", "phase", "step")
ROWS = [
    (time(0, 0, 0), time(0, 0, 30), "Core vitrectomy", "Core vitrectomy"),
    (time(0, 0, 30), time(0, 1, 5, 500_000), None, "Trim"),
    (time(0, 1, 5, 500_000), time(0, 1, 40), "ILM peel", "Pull"),
]


def write_inline_strings(path: Path) -> None:
    """With a merged phase, and a worksheet of notes before the table."""
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me"])
    sheet = workbook.create_sheet("Phases")
    for row in [HEADER, *ROWS]:
        sheet.append(row[:3])
    sheet.merge_cells("C2:C3")
    workbook.save(path)


def write_shared_strings(path: Path) -> None:
    """With a formula that gives text, and text in two fonts."""
    with xlsxwriter.Workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, HEADER)
        for index, row in enumerate(ROWS, 1):
            sheet.write_row(index, 0, row[:2], workbook.add_format({"num_format": "mm:ss.0"}))
            sheet.write_row(index, 2, row[2:])
        sheet.write_formula("C3", "=C2", None, "Core vitrectomy")
        sheet.write_rich_string("C4", "ILM ", workbook.add_format({"bold": True}), "peel")


def write_xls(path: Path) -> None:
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("Phases")
    for row_index, row in enumerate([HEADER, *ROWS]):
        for column_index, value in enumerate(row):
            style = xlwt.easyxf(num_format_str="h:mm:ss" if isinstance(value, time) else "General")
            sheet.write(row_index, column_index, value, style)
    workbook.save(path)


def make_ods_cell(value: object, **attributes: object) -> object:
    if isinstance(value, time):
        attributes.update(valuetype="time", timevalue=value.strftime("PT%HH%MM%S.%fS"))
    cell = table.TableCell(**attributes)
    cell.addElement(text.P(text=str(value or "")))
    return cell


def write_ods(path: Path) -> None:
    """With equal neighbours as one repeated cell, as LibreOffice saves them."""
    document = opendocument.OpenDocumentSpreadsheet()
    sheet = table.Table(name="Phases")
    for values in [HEADER, *ROWS]:
        row = table.TableRow()
        is_repeated = values[2] == values[3]
        for value in values[:2] if is_repeated else values:
            row.addElement(make_ods_cell(value))
        if is_repeated:
            row.addElement(make_ods_cell(values[2], numbercolumnsrepeated=2))
        sheet.addElement(row)
    document.spreadsheet.addElement(sheet)
    document.save(path)


if __name__ == "__main__":
    for name in ("inline", "shared"):
        (DIRECTORY / name).mkdir(parents=True, exist_ok=True)
    write_inline_strings(DIRECTORY / "inline/sheet.xlsx")
    write_shared_strings(DIRECTORY / "shared/sheet.xlsx")
    write_xls(DIRECTORY / "sheet.xls")
    write_ods(DIRECTORY / "sheet.ods")
