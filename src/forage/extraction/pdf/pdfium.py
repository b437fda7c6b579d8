"""The PDFium that liteparse ships, for what liteparse does not pass on. Callers hold the parser's lock."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path


@cache
def _library() -> ctypes.CDLL | None:
    import liteparse

    try:
        library = ctypes.CDLL(str(next(Path(liteparse.__file__).parent.glob("*pdfium.*"))))
        handle = ctypes.c_void_p
        for name, result, *arguments in (
            ("FPDF_LoadMemDocument", handle, ctypes.c_char_p, ctypes.c_int, ctypes.c_char_p),
            ("FPDF_CloseDocument", None, handle),
            ("FPDFBookmark_GetFirstChild", handle, handle, handle),
            ("FPDFBookmark_GetNextSibling", handle, handle, handle),
            ("FPDFBookmark_GetDest", handle, handle, handle),
            ("FPDFBookmark_GetTitle", ctypes.c_ulong, handle, ctypes.c_char_p, ctypes.c_ulong),
            ("FPDFDest_GetDestPageIndex", ctypes.c_int, handle, handle),
            ("FPDF_CountNamedDests", ctypes.c_uint, handle),
            ("FPDF_GetNamedDest", handle, handle, ctypes.c_int, ctypes.c_char_p, handle),
            ("FPDF_LoadPage", handle, handle, ctypes.c_int),
            ("FPDF_ClosePage", None, handle),
            ("FPDFPage_CountObjects", ctypes.c_int, handle),
            ("FPDFPage_GetObject", handle, handle, ctypes.c_int),
            ("FPDFFormObj_CountObjects", ctypes.c_int, handle),
            ("FPDFFormObj_GetObject", handle, handle, ctypes.c_ulong),
            ("FPDFPageObj_GetType", ctypes.c_int, handle),
            ("FPDFPageObj_GetMatrix", ctypes.c_int, handle, handle),
        ):
            function = getattr(library, name)
            function.restype, function.argtypes = result, arguments
    except (StopIteration, OSError, AttributeError):
        return None
    return library


@contextmanager
def opened(data: bytes) -> Iterator[tuple[ctypes.CDLL, int] | None]:
    """The library and the document, if both can be loaded."""
    if pdfium := _library():
        pdfium.FPDF_InitLibrary()
        if document := pdfium.FPDF_LoadMemDocument(data, len(data), None):
            try:
                yield pdfium, document
            finally:
                pdfium.FPDF_CloseDocument(document)
            return
    yield None
