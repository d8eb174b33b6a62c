"""The report for Word."""

from __future__ import annotations

import io
import re
from datetime import UTC, datetime
from typing import Any

import docx
import numpy as np
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from gmil_core.report.document import Document, Figure, Gallery, Heading, Paragraph, Table

WIDTH_CM = 17.0  # of A4 within its margins
CM_TO_A_LETTER = 0.2
ACROSS = 3  # pictures in a gallery
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _text(text: str) -> str:
    return NOT_IN_XML.sub("\ufffd", text)


def _mark(parent: Any, name: str, **attributes: str) -> None:
    parent.append(OxmlElement(f"w:{name}", {qn(f"w:{key}"): value for key, value in attributes.items()}))


def _widths(table: Table) -> list[Cm]:
    """Each column has room for its longest word, and the rest goes to those with long cells."""
    columns = list(zip(table.header, *table.rows, strict=True))
    words = np.array([max(map(len, " ".join(column).split()), default=0) for column in columns])
    least = 0.5 + CM_TO_A_LETTER * words
    wanted = 1 + np.array([max(map(len, column[1:]), default=0) for column in columns]).clip(words) - words
    widths = least + max(WIDTH_CM - least.sum(), 0) * wanted / wanted.sum()
    return [Cm(width) for width in widths * WIDTH_CM / widths.sum()]


def _table(file: Any, table: Table) -> None:
    file.add_paragraph(_text(table.caption), "Caption").paragraph_format.keep_with_next = True
    made = file.add_table(0, len(table.header), "Table Grid")
    made.autofit = False
    widths = _widths(table)
    for column, width in zip(made.columns, widths, strict=True):
        column.width = width
    for number, texts in enumerate([table.header, *table.rows], -1):
        row = made.add_row()
        _mark(row._tr.get_or_add_trPr(), "tblHeader" if number < 0 else "cantSplit")
        for at, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            (paragraph := cell.paragraphs[0]).paragraph_format.space_after = 0
            paragraph.paragraph_format.keep_with_next = number < 0
            run = paragraph.add_run(_text(text))
            run.font.size = Pt(9)
            run.bold = number < 0
            run.italic = at == table.italic and number >= 0
            if shade := table.shades.get((number, at)):
                _mark(cell._tc.get_or_add_tcPr(), "shd", val="clear", fill=shade)
    file.add_paragraph().paragraph_format.space_after = 0


def _figure(place: Any, paragraph: Any, figure: Figure, width_cm: float) -> None:
    paragraph.add_run().add_picture(io.BytesIO(figure.picture), Cm(width_cm))
    paragraph.paragraph_format.space_after = 0
    place.add_paragraph(_text(figure.caption), "Caption")


def _gallery(file: Any, gallery: Gallery) -> None:
    made = file.add_table(0, ACROSS)
    for first in range(0, len(gallery.figures), ACROSS):
        _mark((row := made.add_row())._tr.get_or_add_trPr(), "cantSplit")
        for cell, figure in zip(row.cells, gallery.figures[first:], strict=False):
            _figure(cell, cell.paragraphs[0], figure, WIDTH_CM / ACROSS - 0.4)


def as_docx(document: Document) -> bytes:
    file: Any = docx.Document()
    (page,) = file.sections
    page.page_width = Cm(21)
    page.page_height = Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
    _mark(page.footer.paragraphs[0]._p, "fldSimple", instr="PAGE")
    file.styles["Normal"].font.name = "Calibri"
    file.styles["Caption"].font.bold = False
    file.styles["Caption"].font.color.rgb = RGBColor(0x4A, 0x53, 0x61)
    about = file.core_properties
    about.title = _text(document.title)[:255]
    about.author = ""
    about.comments = ""
    about.created = about.modified = datetime.now(UTC)
    file.add_heading(_text(document.title), 0)
    file.add_paragraph(_text(document.subtitle), "Caption")
    for block in document.blocks:
        match block:
            case Heading():
                file.add_heading(_text(block.text))
            case Paragraph():
                file.add_paragraph(_text(block.text), "Caption" if block.is_note else None)
            case Table():
                _table(file, block)
            case Figure():
                picture = file.add_paragraph()
                _figure(file, picture, block, WIDTH_CM)
                picture.paragraph_format.keep_with_next = True
            case Gallery():
                _gallery(file, block)
    file.save(buffer := io.BytesIO())
    return buffer.getvalue()
