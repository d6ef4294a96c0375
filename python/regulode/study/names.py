"""Matching names across files, and showing them in messages."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from regulode.types import Indices

Key = Callable[[str], str]

_FILE_ENDING = re.compile(
    r"([._-]?(aligned|sortedbycoord|sorted|sort|out|markdup|dedup|trimmed|readspergene|genes?"
    r"|htseq|counts?))*\.(bam|sam|cram|cel|fastq|fq|txt|tsv|tab|sf|results|counts?)(\.gz)?$",
    re.IGNORECASE,
)
_TOOLS_OWN_FILES = {"", "quant", "abundance", "accepted_hits"}
VALUE_WORDS = (
    r"(?:(?:raw|read|norm|normali[sz]ed|expected|est)[\s_.]?)?counts?|numreads|tpm|fpkm|rpkm|cpm"
    r"|rlog|vst|(?:lfq[\s_.])?intensity|ibaq|(?:avg_)?signal|mean|avg|norm|normali[sz]ed|raw"
)
VALUE_WORD = re.compile(rf"^({VALUE_WORDS})[\s_.:]|[\s_.:(]+({VALUE_WORDS})\)?$", re.IGNORECASE)
"""What the heading of a sample's column may add about its values."""
_SEQUENCER = re.compile(r"(_S\d+)?_L00\d(_R[12])?(_00\d)?$|_S\d+_R[12](_00\d)?$")


def _unversioned(name: str) -> str:
    return name.partition(".")[0] if name.startswith("ENS") else name


def _as_r_writes(name: str) -> str:
    return re.sub(r"[\W_]+", ".", re.sub(r"^X(?=\d)", "", name)).casefold()


def bare_sample_name(name: str) -> str:
    """A sample's name without what sequencers, aligners and R add to it."""
    if _FILE_ENDING.search(name):
        *folders, file = re.split(r"[/\\]", _FILE_ENDING.sub("", name))
        name = folders[-1] if folders and file.lower() in _TOOLS_OWN_FILES else file
    return _SEQUENCER.sub("", VALUE_WORD.sub("", re.sub(r"^X(?=\d)", "", name)))


def _bare(name: str) -> str:
    return re.sub(r"_s\d+$", "", bare_sample_name(name).lower())


def _file_stem(name: str) -> str:
    return _FILE_ENDING.sub("", re.split(r"[/\\]", name)[-1].lower())


def _folder(name: str) -> str:
    return re.split(r"[/\\]", name)[-2:][0].lower()


def _as_number(name: str) -> str:
    return re.sub(r"^0+(?=\d+$)", "", name)


GENE_KEYS: tuple[Key, ...] = (str.casefold, _unversioned)
SAMPLE_KEYS: tuple[Key, ...] = (str.casefold, _as_r_writes, _file_stem, _folder, _as_number, _bare)


def match_names(
    wanted: Sequence[str], names: Sequence[str], keys: Sequence[Key] = GENE_KEYS
) -> Indices:
    """For each wanted name its position in ``names``, or -1.

    A name with no exact match is compared by each of ``keys`` in turn, and matches only where
    that leaves one candidate. For genes these ignore case and Ensembl's version numbers.
    """
    if not len(wanted):
        return np.zeros(0, np.intp)
    exact = dict(zip(names, range(len(names)), strict=True))
    found = np.array([exact.get(name, -1) for name in wanted], dtype=np.intp)
    for key in keys:
        if not (absent := np.flatnonzero(found < 0).tolist()):
            break
        loose: dict[str, int] = {}
        for position, name in enumerate(map(key, names)):
            loose[name] = -1 if name in loose else position
        found[absent] = [loose.get(key(wanted[index]), -1) for index in absent]
    return found


def repeated(names: Sequence[str]) -> list[str]:
    """The names that occur more than once."""
    if len(set(names)) == len(names):
        return []
    return [name for name, count in Counter(names).items() if count > 1]


def some(names: Iterable[str], limit: int = 3) -> str:
    """The first few names in alphabetical order, and how many more there are."""
    distinct = sorted(set(names))
    shown = ", ".join(name if len(name) < 80 else f"...{name[-60:]}" for name in distinct[:limit])
    return f"{shown} and {len(distinct) - limit:,} more" if len(distinct) > limit else shown


def counted(count: int, noun: str) -> str:
    """``1 gene``, ``2,000 genes``."""
    return f"{count:,} {noun}" + ("" if count == 1 or noun.endswith("s") else "s")
