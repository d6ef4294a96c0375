"""The vocabulary of headings, in sample sheets and in expression tables."""

import re
from collections.abc import KeysView
from typing import Literal

from regulode.study.times import unit_of

Role = Literal[
    "sample",  # Names each sample.
    "time",
    "unit",  # The unit of a column of times.
    "date",  # A time, unless it is the day on which the samples were handled.
    "condition",
    "series",  # One culture or individual, followed through time.
    "individual",  # A series if it is sampled again, and else a replicate.
    "replicate",
    "technical replicate",
    "library",  # Samples that share one are technical replicates.
    "batch",
    "perturbed",
    "strength",
    "trait",  # Biology that is pooled, as long as the data do not differ by it.
    "handling",
    "description",  # Says nothing that the design needs.
]


def vocabulary(words: str) -> KeysView[str]:
    """A set of the words of a text, which keeps their order."""
    return dict.fromkeys(words.split()).keys()


def _by_word(words: dict[Role, str]) -> dict[str, Role]:
    return {word: role for role, listed in words.items() for word in listed.split()}


_WHOLE_HEADINGS = _by_word(
    {
        "sample": "sample samples sampleid samplename id name condname run library geoaccession "
        "cell cellid barcode",
        "time": "time times timepoint timepoints t tp zt age zeit zeitpunkt temps tiempo tempo "
        "tijd 时间 時間",
        "condition": "condition conditions treatment strain genotype group stimulus stimulation "
        "dose drug tissue celltype cellline medium diet temperature perturbation stress infection",
        "series": "series experiment course timecourse timeseries trajectory "
        "subject donor patient individual culture",
        "replicate": "replicate replicates rep repl biorep biologicalreplicate",
        "batch": "batch",
        "perturbed": "perturbed perturbedgene perturbedgenes knockout ko knockdown kd "
        "overexpressed",
        "strength": "strength kind",
    }
)
"""These also tell a column of labels from a gene, where samples are in rows."""

_WORDS = _by_word(
    {
        "unit": "unit units",
        "technical replicate": "tech technical techrep technicalreplicate lane lanes run aliquot",
        "batch": "batch",
        "handling": "plate well flowcell index adapter barcode primer file filename fastq bam md5 "
        "path url operator technician kit instrument platform sequencer machine center layout "
        "librarylayout strandedness libraryselection librarystrategy bench tray shelf rack row col "
        "column position slide pool order extraction extracted prep preparation sequencing seq "
        "release create submission update processing version rin rqn rqi dv200 quality qc reads "
        "bases bytes libsize librarysize sizefactor mapped yield purity doublet mito leiden "
        "louvain cluster clusters snn umap tsne spot datastore seqrun resequenced",
        "date": "date datetime timestamp",
        "time": "time times timepoint tp zt duration elapsed stage age hpi dpi hpf dpf hours "
        "days minutes weeks hour day minute week month months hrs mins visit lifestage",
        "replicate": "replicate replicates rep repl reps biorep block",
        "library": "library lib biosample gsm srx samplealias sampleaccession",
        "trait": "sex gender cage litter ethnicity race weight bmi greenhouse chamber incubator "
        "table plot side note notes comment comments remarks",
        "condition": "condition cond treatment treat treated trt stim stimulus stimulation "
        "stimulated genotype geno strain group dose dosage drug compound agent tissue organ "
        "organism species infection infected diet medium media cultivar ecotype variety disease "
        "line temperature temp stress exposure ligand inhibitor",
        "individual": "animal mouse rat pig cow fish plant participant volunteer subject donor "
        "patient individual flask reactor bioreactor fermenter",
    }
)
"""For the other headings of a sheet. Of several words, the one that is listed first counts."""

_MEASUREMENTS = vocabulary(
    "rin rqn rqi dv200 od od600 concentration yield libsize librarysize reads totalreads "
    "mappedreads sizefactor normfactors weight bodyweight viability lane plate sex stage animal "
    "mouse duration techrep technicalreplicate ncounts ngenes ncountrna nfeaturerna"
)

GENE_HEADINGS = vocabulary(
    "gene genes geneid geneids genename genenames symbol symbols genesymbol genesymbols idref "
    "ensembl ensemblid ensemblgeneid feature featureid probe probeid locustag orf trackingid "
    "targetid transcriptid hgncsymbol externalgenename entrez entrezid entrezgeneid geneshortname"
)
ANNOTATIONS = GENE_HEADINGS | vocabulary(
    "chr chromosome start end strand length genelength effectivelength width description biotype "
    "genebiotype genetype basemean genechr genestart geneend genestartbp geneendbp seqnames "
    "chromosomename startposition endposition copies exons nexons"
)
"""Columns beside the samples of a matrix that describe its genes."""

UNTIMED_WORDS = vocabulary(
    "control ctrl ctl con ut nt pbs "
    "uninduced untreated unt mock vehicle veh dmso baseline basal unstimulated unstim "
    "uninfected naive pre before"
)
"""In the name of a sample that has no time, these mark the start of a course."""


def heading_key(heading: str) -> str:
    """A heading without case, spaces, punctuation or the suffix that GEO gives it."""
    return heading.lower() if heading.isalnum() else re.sub(r":ch\d$|[\W_]", "", heading.lower())


def words_of(heading: str) -> list[str]:
    """The words and numbers of ``bench_row``, ``benchRow`` or ``Bench row 2``, in lower case."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading).lower())


def role_of(heading: str) -> Role | None:
    """What a column says of each sample, if its whole heading is a known one."""
    key = heading_key(heading)
    if key in _WHOLE_HEADINGS:
        return _WHOLE_HEADINGS[key]
    if any(map(str.isdigit, key)):
        return None  # time_2h is one sample, and T2H a gene.
    if time_unit_of(heading):
        return "time"
    role = _WHOLE_HEADINGS.get(re.sub("(id|name|number|no)$", "", key))
    return role if role in ("condition", "series", "replicate", "batch") else None


def role_by_words(heading: str) -> Role | None:
    """What the words of a heading suggest, as those of ``soil_trt`` and ``bench_row`` do."""
    words = {heading_key(heading), *words_of(heading)}
    if re.search(r"[\s_.(](h|hr|min|d|sec)\)?$", heading):
        words.add("time")
    return next((role for word, role in _WORDS.items() if word in words), None)


def is_plain_role(heading: str) -> bool:
    """Whether the heading cannot be a gene's name too, as ``rep``, ``T`` and ``Hr`` can."""
    key = heading_key(heading)
    if len(key) < 5:
        return key in ("time", "hour", "day", "days", "week", "zeit", "时间", "時間")
    return key in _MEASUREMENTS or role_of(heading) is not None or "pseudotime" in key


def is_measurement(heading: str) -> bool:
    """Whether numbers under this heading, beside the labels of samples, describe the samples."""
    phrase = sum(len(word) > 2 and word.isalpha() for word in words_of(heading)) > 1
    return heading_key(heading) in _MEASUREMENTS or (phrase and role_by_words(heading) is not None)


def time_unit_of(heading: str) -> str:
    """The unit in a heading such as ``minute``, ``Time (h)`` or ``days after infection``."""
    words = words_of(heading)
    if {"time", "timepoint"} & set(words) or {"t", "age", "elapsed", "zeit"} & set(words[:1]):
        return unit_in(heading)
    if words and (len(words) == 1 or words[1] in ("post", "after", "since")):
        return unit_of(words[0]) if len(words[0]) > 1 else ""
    return ""


def is_time_of_day(heading: str) -> bool:
    """Whether a heading is about the hour within a day. ``Ct`` is a cycle of a PCR."""
    about_clock = {"zt", "tod", "clock"}.intersection(words_of(heading))
    return bool(about_clock) or heading == "CT" or "ofday" in heading_key(heading)


def unit_in(heading: str) -> str:
    """The first unit of time among the words of a heading that is known to be about time."""
    if "ofday" in heading_key(heading):
        return ""
    return next(filter(None, map(unit_of, words_of(heading))), "")
