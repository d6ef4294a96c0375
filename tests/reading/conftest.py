import numpy as np
import pandas as pd
import pytest

GENES = ["GAL4", "GAL80", "SWI5", "CBF1", "ASH1", "SEPT2", "NA", "ACT1", "TUB1", "CLN2", "PHO4"]


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file, and give its path."""

    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def sheet():
    rows = [
        (f"{strain}_{time}_r{replicate}", strain, time, replicate)
        for strain in ("wt", "mut")
        for time in (0, 0.5, 2, 24)
        for replicate in (1, 2)
    ]
    return pd.DataFrame(rows, columns=["sample", "condition", "time", "replicate"])


@pytest.fixture
def matrix(sheet):
    """Genes x samples, on a linear scale."""
    values = np.random.default_rng(1).lognormal(4, 1.5, (len(GENES), len(sheet))).round(4)
    return pd.DataFrame(values, pd.Index(GENES, name="gene"), list(sheet["sample"]))


@pytest.fixture(scope="session")
def same():
    """Assert that two studies are equal in all but their notes, and optionally their labels."""

    def same(a, b, *, labels=True, time_factor=1):
        assert (a.genes, a.scale, a.perturbations) == (b.genes, b.scale, b.perturbations)
        assert (a.conditions, a.batches) == (b.conditions, b.batches)
        np.testing.assert_array_equal(a.values, b.values)
        np.testing.assert_allclose(a.times * time_factor, b.times, rtol=1e-14)
        for one, other in zip(a.courses, b.courses, strict=True):
            np.testing.assert_allclose(one.times * time_factor, other.times, rtol=1e-14)
            assert [list(rows) for rows in one.samples] == [list(rows) for rows in other.samples]
            assert one.name == other.name or not labels
        assert a.samples == b.samples or not labels

    return same


@pytest.fixture(scope="session")
def courses():
    """A study's design, as {course: {time: [sample names]}}."""

    def courses(study):
        return {
            course.name: {
                time: sorted(study.samples[row] for row in rows)
                for time, rows in zip(course.times.tolist(), course.samples, strict=True)
            }
            for course in study.courses
        }

    return courses


@pytest.fixture(scope="session")
def design():
    """Read a sheet, given as CSV lines, beside made-up values for its samples."""
    import io

    import regulode as rg

    def design(lines, **options):
        sheet = pd.read_csv(io.StringIO("\n".join(lines.split())), dtype=str)
        names = list(dict.fromkeys(sheet.iloc[:, 0]))
        values = np.random.default_rng(2).uniform(1, 99, (4, len(names)))
        return rg.read(pd.DataFrame(values, GENES[:4], names), samples=sheet, **options)

    return design
