"""The formats of edge files. The command line lists them, so nothing heavy is imported here."""

from pathlib import Path

from regulode.errors import InputError, require
from regulode.io.atomic import FilePath

FORMATS = ("tsv", "csv", "dream", "beeline", "scenic", "sif", "graphml")

NOT_TEXT = ("xlsx", "xls", "h5ad", "loom", "parquet", "zip", "bz2", "xz", "zst")


def extension(path: FilePath) -> str:
    """The end of a file's name, in lower case, without its dot and any ``.gz``."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix.removeprefix(".")


def choose_format(path: FilePath, format: str | None) -> str:
    """The format that was asked for, or else the one that the file's name suggests."""
    ending = extension(path)
    if ending in NOT_TEXT:
        raise InputError(
            f"Cannot write {path}: edges are written as text, not as .{ending}. "
            "End the name in .tsv, .csv (which spreadsheets open) or .tsv.gz."
        )
    if format is None:
        return ending if ending in FORMATS else "tsv"
    require(format in FORMATS, "format", f"one of {', '.join(FORMATS)}", format)
    return format
