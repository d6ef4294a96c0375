"""Labels of perturbed samples: ``GAL4``, ``G7(-/-)``, ``gal4Δ``, ``GAL4 KD``, ``A:0.2+B``."""

import re
from collections.abc import Sequence

from regulode.study.model import KNOCKDOWN, KNOCKOUT, OVEREXPRESSION, Perturbation
from regulode.study.names import match_names

_KINDS = {
    KNOCKOUT: "ko knockout null del deletion delta -/- δ ∆",
    KNOCKDOWN: "kd knockdown rnai sirna shrna crispri het +/- -/+",
    OVEREXPRESSION: "oe ox overexpressed overexpression crispra",
}
STRENGTHS = {word: strength for strength, words in _KINDS.items() for word in words.split()}
_PREFIXES = {"δ": KNOCKOUT, "∆": KNOCKOUT, "sg": KNOCKOUT, "si": KNOCKDOWN, "sh": KNOCKDOWN}
_WILD_TYPE = {"", "wt", "wild type", "wildtype", "wild-type", "wild_type", "none", "na", "n/a", "-"}
_WILD_TYPE |= {"control", "ctrl", "nan", "mock", "scramble", "scrambled", "non-targeting", "ntc"}
_SUFFIXED = re.compile(
    r"(.+?)(?:[\s_:.-]+\(?([a-z]+)\)?|[\s_]*\(?([-+]/[-+]|[δ∆])\)?|:(\d+\.?\d*|\.\d+))", re.I
)
_ANY_MARK = re.compile("|".join([*map(re.escape, [*STRENGTHS, *_PREFIXES]), r":[\d.]"]), re.I)
"""Every label that says what was done has this, and the names of thousands of cells do not."""
_SEPARATOR = re.compile(r"\s*(?:[;,&|]|\+(?!/)(?<!/\+))\s*")
_REPLICATE = re.compile(r"[\s_.-](?:r|rep)?\d+$", re.I)

Perturbations = tuple[Perturbation, ...]


def is_wild_type(label: str) -> bool:
    return _REPLICATE.sub("", label).lower() in _WILD_TYPE


def parse_perturbations(
    labels: Sequence[str], genes: Sequence[str], strength: float | None
) -> list[Perturbations]:
    """What each label says was done. Genes are named as in ``genes``, where they are found.

    A bare gene has the given ``strength``. If that is None the labels may be about anything,
    and only those count that name both one of ``genes`` and what was done to it.
    """
    readings = {label: _readings(label, strength) for label in set(labels)}
    names = sorted({each.gene for options in readings.values() for o in options for each in o})
    known = {n: genes[i] for n, i in zip(names, match_names(names, genes), strict=True) if i >= 0}

    def best(label: str) -> Perturbations:
        for option in readings[label]:
            if all(each.gene in known for each in option):
                return tuple(sorted({Perturbation(known[p.gene], p.strength) for p in option}))
        if strength is None or is_wild_type(label):
            return ()
        stated = [_marked(part) or Perturbation(part, strength) for part in _parts(label)]
        return tuple(sorted({Perturbation(known.get(p.gene, p.gene), p.strength) for p in stated}))

    chosen = {label: best(label) for label in readings}
    return [chosen[label] for label in labels]


def _parts(label: str) -> list[str]:
    return [part for part in _SEPARATOR.split(label) if part]


def _readings(label: str, strength: float | None) -> list[list[Perturbation]]:
    """The ways to read a label, the most literal first."""
    if (strength is None and not _ANY_MARK.search(label)) or is_wild_type(label):
        return []
    options: list[list[Perturbation | None]] = []
    for text in dict.fromkeys([label, _REPLICATE.sub("", label)]):
        for parts in ([text], _parts(text), text.split()):
            bare = [None if strength is None else Perturbation(part, strength) for part in parts]
            options.append(bare)
            for read in (_marked, _prefixed):
                options.append([read(p) or plain for p, plain in zip(parts, bare, strict=True)])
    return [[each for each in option if each] for option in options if option and all(option)]


def _marked(part: str) -> Perturbation | None:
    if found := _SUFFIXED.fullmatch(part):
        gene, word, symbol, number = found.groups()
        strength = float(number) if number else STRENGTHS.get((word or symbol).lower())
        return None if strength is None else Perturbation(gene, strength)
    return None


def _prefixed(part: str) -> Perturbation | None:
    for prefix, strength in _PREFIXES.items():
        if part.startswith((prefix, prefix.upper()) if len(prefix) == 1 else prefix):
            return Perturbation(part[len(prefix) :].lstrip(" _-"), strength)
    return None
