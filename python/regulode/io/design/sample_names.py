"""Times, conditions and replicates in labels such as ``wt_30min_r1``."""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from regulode.io.tables.dialect import is_number
from regulode.io.tables.headings import UNTIMED_WORDS, role_by_words, vocabulary
from regulode.study.names import bare_sample_name

Form = Literal["unit", "word", "letter", "number"]
"""How a time is written: ``30min``, ``day2``, ``T30`` or ``30``. Later forms say less."""

_MOST_TIMES = 200
_UNIT = r"sec(?:ond)?s?|min(?:ute)?s?|hours?|hrs?|[hdw]p[ifts]|dpa|da[pg]|days?|weeks?|wks?|"
_UNIT += r"months?|mo|years?|yrs?"
_SINCE = r"[hdw]p[a-z]|[hd]a[fist]"
"""Hours, days or weeks after something. Before a number, these are more often genes."""
_NUMBER = r"(?:\d{1,2}[.,p]\d+|\d{1,5})"
_SIGN = r"(?:(?<![^\s_])-|minus|neg)?"
_START = r"(?<![A-Za-z\d])"
_FORMS: list[tuple[Form, str]] = [
    (
        "unit",
        rf"{_SIGN}(?<!\d){_NUMBER}(?:[hH](?:[1-5]0|15|45)(?:min|m)?(?!\d)"
        rf"|(?i:{_UNIT}|{_SINCE}|[hd])(?=[^a-z]|$|rep)|[\s_-](?i:{_UNIT}|[hd])(?![a-z\d])|')"
        rf"|{_START}{_NUMBER}(?i:[mws])(?![A-Za-z])",
    ),
    ("word", rf"(?:(?<![A-Z])(?:Day|Week|ZT|CT)|{_START}(?i:{_UNIT}|zt|ct))[\s_.-]?{_NUMBER}"),
    ("word", rf"(?:{_START}(?i:time ?(?:point|interval)?|tp)|(?<=[A-Z])day)[\s_.-]?{_NUMBER}"),
    *[
        ("letter", rf"{_START}[{letters}]{_SIGN}{_NUMBER}(?![a-qs-zG-QS-Z\d])")
        for letters in ("Tt", "Dd", "Hh", "Ww", "EePp")
    ],
    ("number", r"(?<!\d)(?<!\d\.)\d+(?:\.\d+)?(?![A-Za-z\d])"),
]
_REPLICATE = re.compile(
    r"(?<![a-z])(?:(?:bio(?:logical)?[\s_.-]?)?rep(?:licate)?[\s_.-]?(?:\d+|[a-f])|(?:b?r|biol?)\d+)(?![a-z\d])",
    re.IGNORECASE,
)
_COUNTER = re.compile(r"[smn#]?\d+|[a-f]|i{1,3}", re.IGNORECASE)
_BETWEEN_WORDS = re.compile(r"[\s_,;()\[\]]+|(?<![+/])-(?![/)])|\.(?!\d)|(?<!\d)\.")
_FOLDER = re.compile(r"[^/\\]+(?=[/\\])")
_HALF_DAY = re.compile(rf"({_START}[Ee]\d\d?)_(?=5(?!\d))")
_GROUP_WORDS = vocabulary("wt wildtype treated trt sample set exp")
"""A number after one of these counts its replicates."""
_CUT = "\0"
"""Stands where the time stood."""


@dataclass(frozen=True)
class Split:
    """One way to cut a time out of each label."""

    form: Form
    times: list[str]
    """For each label its time as typed, or empty text if it has none."""
    rests: list[str]
    certain: bool
    """False if the numbers may as well count donors or tumours, or be doses."""

    @property
    def is_whole(self) -> bool:
        """Whether the labels hold nothing but the times."""
        return set(self.rests) <= {_CUT, ""}


def times_in(labels: Sequence[str], stages: Sequence[str] = ()) -> list[Split]:
    """Every way in which most of the labels hold a time that varies, the surest first.

    If ``stages`` are given, they are the times that are looked for.
    """
    distinct = list(dict.fromkeys(labels))
    if not stages and not re.search(r"\d", "".join(distinct)):
        return []
    names = undotted(_bare_names(distinct))
    if all(map(_HALF_DAY.search, names)):
        names = [_HALF_DAY.sub(r"\1.", name) for name in names]  # E9_5 is E9.5.
    cleaned = dict(zip(distinct, names, strict=True))
    forms, masked = _FORMS, dict(cleaned)
    if stages:
        longest_first = "|".join(map(re.escape, sorted(stages, key=len, reverse=True)))
        forms = [("word", rf"(?i:(?<![^\W_])(?:{longest_first})(?![a-z]|(?<=\d)\.?\d))")]
    splits = []
    for form, pattern in forms:
        search = re.compile(pattern).finditer
        if not any(search("\n".join(masked.values()))):
            continue
        found = {label: list(search(text)) for label, text in masked.items()}
        for place in range(min(max(map(len, found.values()), default=0), 4)):
            hits = {label: each[place] for label, each in found.items() if len(each) > place}
            times = [hits[label][0] if label in hits else "" for label in labels]
            rests = [_cut(cleaned[x], hits[x], _CUT) if x in hits else cleaned[x] for x in labels]
            certain = True if stages and any(times) else _certainty(form, times, rests)
            if certain is not None:
                splits.append(Split(form, times if stages else _typed(form, times), rests, certain))
        for label, each in found.items():
            for hit in each:
                masked[label] = _cut(masked[label], hit, "_" * len(hit[0]))
    return splits


def _bare_names(labels: list[str]) -> list[str]:
    """Names without what tools add. Folders count only where the files' own names recur."""
    names = list(map(bare_sample_name, labels))
    if len(set(names)) == len(names):
        return names
    paths = [_FOLDER.findall(x) * (x != name) for x, name in zip(labels, names, strict=True)]
    shared = set.intersection(*map(set, paths))
    kept = {
        x for path in paths for x in path if not (x in shared or is_number(x) or role_by_words(x))
    }
    return [
        "_".join([*(x for x in path if x in kept and x not in name), name])
        for path, name in zip(paths, names, strict=True)
    ]


def _cut(text: str, hit: re.Match[str], filler: str) -> str:
    return text[: hit.start()] + filler + text[hit.end() :]


def undotted(labels: list[str]) -> list[str]:
    """Put ``_`` for the dots that are no decimal points: ``rad51.2h``, ``CT2.1`` and ``CT2.2``."""
    glued = re.compile(r"([A-Za-z]+[1-9]\d*)\.(\d+[A-Za-z])")
    ending = re.compile(r"(.*\d)\.(\d)$")
    after = defaultdict(set)
    for found in filter(None, map(glued.search, labels)):
        after[found[1]].add(found[2])
    labels = [
        glued.sub(lambda m: f"{m[1]}_{m[2]}" if len(after[m[1]]) > 1 else m[0], x) for x in labels
    ]
    digits = [found[2] for found in map(ending.match, labels) if found]
    highest = 6 if len(digits) == len(labels) else 4
    counters = digits.count("1") > 1 and all(1 <= int(digit) <= highest for digit in digits)
    return [ending.sub(r"\1_\2", label) for label in labels] if counters else labels


def _typed(form: Form, times: list[str]) -> list[str]:
    """As `parse_time` reads them."""
    spelled = (re.sub(r"(?<=\d)p(?=\d)", ".", re.sub("minus|neg", "-", time)) for time in times)
    return [re.sub(r"(?<=[A-Za-z])[.-](?=\d)", " ", x) if form == "word" else x for x in spelled]


def _amount(time: str) -> float:
    found = re.search(_NUMBER, time)
    return float(re.sub("[,p]", ".", found[0])) if found else 0


def is_untreated(rest: str) -> bool:
    """Whether a label has a word such as ``ctrl`` or ``mock``."""
    return not UNTIMED_WORDS.isdisjoint(re.findall(r"[a-z]+", rest.lower()))


def _certainty(form: Form, times: list[str], rests: list[str]) -> bool | None:
    """Whether these are surely times (True), may be times (False), or are something else."""
    counts = Counter(filter(None, times))
    if not 1 < len(counts) <= _MOST_TIMES:
        return None
    share = sum(bool(t) or is_untreated(r) for t, r in zip(times, rests, strict=True)) / len(times)
    numbers = sorted(set(map(_amount, counts)))
    serial = numbers[-1] - numbers[0] == len(numbers) - 1 and all(x % 1 == 0 for x in numbers)
    zero, few, letter = numbers[0] == 0, len(counts) < 3, min(counts)[0].lower()
    replicated = min(counts.values()) > 1
    if form == "unit":
        # 2D and 3D are cultures, and 1M and 2M may be males.
        doubtful = not zero and all(re.fullmatch(r"\d+[DMSWms]", time) for time in counts)
        if share < (0.6 if few else 0.1 if zero else 0.25):
            return None
        return None if doubtful and (few or (serial and not replicated)) else not doubtful
    if share < 0.75 or len(numbers) < 2:
        return None
    if form == "word":
        return not (letter == "c" and serial and not zero) or (None if few else False)
    if form == "letter":
        if letter in "ep":
            if any(x % 1 == 0.5 for x in numbers):
                return True
            ages = replicated or zero or (letter == "e" and 6 <= numbers[0] < numbers[-1] <= 21)
            return False if ages and not (few or serial or numbers[-1] > 120) else None
        if zero or (letter == "t" and not serial and not few and _are_round(numbers)):
            return True
        return None if serial and letter != "t" and not replicated else False
    return _certainty_of_numbers(numbers, serial, replicated, rests)


def _certainty_of_numbers(
    numbers: list[float], serial: bool, replicated: bool, rests: list[str]
) -> bool | None:
    """Bare numbers may count samples or be doses. Only times come in twelves and sixties."""
    zero, alone = numbers[0] == 0, not "".join(rests).replace(_CUT, "")
    # In a compendium, whose names follow many patterns, a number has no one meaning.
    shapes = Counter(len(re.findall(r"\d+", rest)) for rest in rests if not is_untreated(rest))
    if len(rests) > 3 * _MOST_TIMES or max(shapes.values(), default=0) < 0.75 * shapes.total():
        return None
    if serial:
        inner = replicated and not all(rest.endswith(_CUT) for rest in rests)
        return False if zero and 3 < len(numbers) <= 50 and (alone or inner) else None
    dense = 3 * len(numbers) > 2 * (numbers[-1] - numbers[0] + 1)
    if len(numbers) < 4 - zero:
        return None
    spaced_like_times = not dense and _are_round(numbers) and (zero or alone or replicated)
    if not (spaced_like_times or (alone and zero)):
        return None
    thirds = sum(x % 3 == 0 for x in numbers) / len(numbers)
    clocklike = len(numbers) >= 5 and thirds >= 0.8 and any(x % 12 == 0 for x in numbers[1:])
    long_course = len(numbers) >= 12 and not re.search(r"\d", _REPLICATE.sub("", " ".join(rests)))
    return zero and (clocklike or long_course)


def _are_round(numbers: list[float]) -> bool:
    return all(x <= 24 or any(x % step == 0 for step in (4, 5, 6, 7)) for x in numbers)


def parts_of(rests: Sequence[str], times: Sequence[object]) -> tuple[list[list[str]], list[str]]:
    """What is left of the labels: a column for each word of the condition, and the replicates."""
    replicates = [" ".join(_REPLICATE.findall(rest)) for rest in rests]
    # A control with no time has nothing between its name and its number.
    rests = [rest if _CUT in rest else re.sub(r"(?<=[a-z])(?=\d+$)", _CUT, rest) for rest in rests]
    rows = [_words(_REPLICATE.sub(" ", rest)) for rest in rests]
    while all(len(row) > 2 and _CUT not in row[-2:] and row[-1] == rows[0][-1] for row in rows):
        rows = [row[:-1] for row in rows]  # What a pipeline adds to every name.
    for place in (-1, -1, -2, -3, 0, 0, 1, 2):
        if all(len(row) > max(place, -place - 1) for row in rows):
            words = [row[place] for row in rows]
            digits = all(any(map(str.isdigit, word)) for word in words)
            # The id of a library or of an animal that was harvested occurs at one time only.
            if digits and 1 < len(set(words)) == len(set(zip(words, times, strict=True))):
                for row in rows:
                    del row[place]
    for index, counter in enumerate(_counters(rows)):
        if counter and not replicates[index]:
            replicates[index] = rows[index].pop()
    rows = [[word for word in row if word != _CUT] for row in rows]
    width = max(map(len, rows))
    # Names with fewer words, such as those of a baseline, lack either the first or the last.
    gaps = [(row, [""] * (width - len(row))) for row in rows]
    padded = [row + gap for row, gap in gaps], [gap + row for row, gap in gaps]
    aligned = min(padded, key=lambda rows: len({x for row in rows for x in enumerate(row)}))
    columns = list(map(list, zip(*aligned, strict=True)))
    for column in columns:
        if not any(replicates) and (numbered := _numbered_groups(column)):
            column[:], replicates = numbered
    return [column for column in columns if any(column)], replicates


def _counters(rows: list[list[str]]) -> list[str]:
    """Each name's last word, if it counts. 0 and 50 are doses, and C and T are groups."""
    ends = [row[-1] if row and _COUNTER.fullmatch(row[-1]) else "" for row in rows]
    numbers = {int(end) for end in ends if end.isdigit()}
    if len(numbers) > 1 and max(numbers) > (len(numbers) if 0 in numbers else 3 * len(numbers) + 3):
        return [""] * len(rows)
    letters = {end.lower() for end in ends if end.isalpha()}
    return ends if letters & {"a", "i"} else ["" if end.isalpha() else end for end in ends]


def _numbered_groups(words: list[str]) -> tuple[list[str], list[str]] | None:
    """The groups and replicates of ``wt1``, ``wt2``, ``ko1``. ``cry1`` and ``cry2`` are genes."""
    groups = [word.rstrip(string.digits) for word in words]
    numbers = [word[len(group) :] for word, group in zip(words, groups, strict=True)]
    counts = {number.lstrip("0") for number in numbers}
    if len(counts) < 2 or counts != {str(n + 1) for n in range(len(counts))}:
        return None
    plain = any(not g or g.lower() in _GROUP_WORDS or is_untreated(g) for g in set(groups))
    crossed = len(set(groups)) > 1 and len(set(words)) >= 3 * len(set(groups))
    return (groups, numbers) if plain or crossed else None


def _words(rest: str) -> list[str]:
    return [word for word in _BETWEEN_WORDS.split(rest.replace(_CUT, f" {_CUT} ")) if word]


def letters_of(names: Sequence[str]) -> list[str]:
    """Names without their times, counters and replicates, which leaves any group that they name."""
    distinct = list(dict.fromkeys(names))
    rests = next((split.rests for split in times_in(distinct) if split.certain), None)
    rows = (_words(_REPLICATE.sub(" ", x)) for x in rests or _bare_names(distinct))
    kept = (" ".join(w for w in row if w != _CUT and not _COUNTER.fullmatch(w)) for row in rows)
    groups = dict(zip(distinct, kept, strict=True))
    return [groups[name].rstrip(string.digits) for name in names]
