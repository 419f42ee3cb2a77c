"""A file's bytes as lines of text."""

import codecs
import re
import tempfile

from embexplore.loading.sources.source import Source


def with_plain_lines(source: Source) -> tuple[Source, str]:
    """The source with single bytes for digits and separators and with LF in its lines, and its encoding."""
    encoding, chunks = source.reading.request.encoding, source.chunks()
    if " 0\n".encode(encoding) != b" 0\n":
        chunks = (text.encode() for text in codecs.iterdecode(chunks, encoding, "backslashreplace"))
        encoding = "utf-8"
    elif source.peek(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise source.error("is UTF-16 text. Use --encoding utf-16, or save it as UTF-8.")
    elif b"\r" in (head := source.peek(1 << 16).strip()) and b"\n" not in head:
        chunks = (chunk.replace(b"\r", b"\n") for chunk in chunks)  # Excel's "CSV (Macintosh)"
    else:
        return source, encoding
    copy = tempfile.TemporaryFile()  # noqa: SIM115 (the reading closes it)
    recoded = source.inner(copy)
    copy.writelines(chunks)
    copy.seek(0)
    return recoded, encoding


def read_lines(source: Source) -> list[str]:
    """Every line of a small file as it stands, in the model's encoding."""
    with source.blamed():
        plain, encoding = with_plain_lines(source.decompressed())
        data = plain.read().removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    return source.reading.decode(data.removesuffix(b"\n").split(b"\n") if data else [], encoding)


def read_utf8_lines(source: Source, what: str) -> list[str]:
    """The lines of a file that someone typed. `what` it holds is for the error."""
    data, advice = source.read(), f"Save {what} as UTF-8 text."
    if data[:64].count(0) > 2:
        raise source.error(f"is UTF-16, or not plain text. {advice}")
    try:
        return re.split(r"\r\n?|\n", data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise source.error(f"is not UTF-8 at line {line:,}. {advice}") from error
