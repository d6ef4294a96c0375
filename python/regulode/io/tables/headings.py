"""What the headings of sample sheets and expression tables mean."""

import re
from typing import Literal

from regulode.study.times import unit_of

Role = Literal[
    "sample", "time", "condition", "series", "replicate", "batch", "perturbed", "strength"
]

_HEADINGS: dict[Role, str] = {
    "sample": "sample samples sampleid samplename id name condname run library geoaccession "
    "cell cellid barcode",
    "time": "time times timepoint timepoints t tp zt age",
    "condition": "condition conditions treatment strain genotype group stimulus stimulation dose "
    "drug tissue celltype cellline medium diet temperature perturbation stress infection",
    "series": "series experiment course timecourse timeseries trajectory "
    "subject donor patient individual culture",
    "replicate": "replicate replicates rep repl biorep biologicalreplicate",
    "batch": "batch",
    "perturbed": "perturbed perturbedgene perturbedgenes knockout ko knockdown kd overexpressed",
    "strength": "strength kind",
}
_ROLES = {word: role for role, words in _HEADINGS.items() for word in words.split()}

_TECHNICAL = re.compile(
    "^(lane|flowcell|plate|well|index|adapter|rin$|file|fastq|path$|date|operator|reads|note|comment"
    "|sex|gender)|file$|date$"
)

_NAMING = (
    "gene genes geneid geneids genename genenames symbol symbols genesymbol genesymbols idref "
    "ensembl ensemblid ensemblgeneid feature featureid probe probeid locustag orf trackingid "
    "targetid transcriptid hgncsymbol externalgenename entrez entrezid entrezgeneid"
)
_DESCRIBING = (
    "chr chromosome start end strand length genelength effectivelength width description biotype "
    "genebiotype genetype basemean"
)
GENE_HEADINGS = frozenset(_NAMING.split())
ANNOTATIONS = GENE_HEADINGS.union(_DESCRIBING.split())
"""Columns beside the samples of a matrix that describe its genes."""


def heading_key(heading: str) -> str:
    """A heading without case, spaces, punctuation or the suffix that GEO gives it."""
    return heading.lower() if heading.isalnum() else re.sub(r":ch1$|[\W_]", "", heading.lower())


def role_of(heading: str) -> Role | None:
    """What a column with this heading says of each sample, if the heading tells."""
    key = heading_key(heading)
    if key in _ROLES:
        return _ROLES[key]
    if any(map(str.isdigit, key)):
        return None  # time_2h is one sample, and T2H a gene.
    if time_unit_of(heading):
        return "time"
    role = _ROLES.get(re.sub("(id|name|number|no)$", "", key))
    return role if role in ("condition", "series", "replicate", "batch") else None


def is_plain_role(heading: str) -> bool:
    """Whether the heading cannot be a gene's name too, as ``rep``, ``T`` and ``Hr`` can."""
    key = heading_key(heading)
    if len(key) < 5:
        return key in ("time", "hour", "day", "days", "week")
    return role_of(heading) is not None or "pseudotime" in key


def time_unit_of(heading: str) -> str:
    """The unit in a heading such as ``minute``, ``Time (h)`` or ``days after infection``."""
    words = re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading).lower())
    if words and (words[0] in ("t", "age", "elapsed") or mentions_time(heading)):
        return next(filter(None, map(unit_of, words)), "")
    if words and (len(words) == 1 or words[1] in ("post", "after", "since")):
        return unit_of(words[0]) if len(words[0]) > 1 else ""
    return ""


def mentions_time(heading: str) -> bool:
    """As ``Sampling time`` does, and ``Timeless`` and ``pseudotime`` do not."""
    words = re.sub("(?<=[a-z])(?=[A-Z])", " ", heading).lower()
    return re.search(r"(?<![a-z])time(point)?(?![a-z])", words) is not None


def is_technical(heading: str) -> bool:
    """Whether a column is about how samples were handled, and so gives no condition."""
    return _TECHNICAL.search(heading_key(heading)) is not None
