"""The limits of containers, SLURM and ulimit are seen, and a long run says so first."""

import os
import re
import subprocess
import sys

import pytest

import regulode as rg
from regulode.parallel import Runner, check_memory, limits

GIB = 2**30


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A machine of 64 cores, and a function that lays out its control groups."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(limits, "CGROUPS", tmp_path)
    monkeypatch.setattr(limits, "OWN_CGROUPS", tmp_path / "own")
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)

    def lay_out(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n")

    return lay_out


VERSION_2 = {
    "own": "0::/job/step",
    "job/cpu.max": "250000 100000",
    "job/step/cpu.max": "max 100000",
    "job/step/memory.max": "max",
    "job/memory.max": GIB,
    "job/memory.current": GIB,
    "job/memory.stat": f"anon 5\nactive_file {GIB // 8}\ninactive_file {GIB // 8}",
}
VERSION_1 = {
    "own": "5:cpu,cpuacct:/docker/abc\n4:memory:/docker/abc\n1:name=systemd:/",
    "cpu,cpuacct/cpu.cfs_quota_us": 250000,
    "cpu,cpuacct/cpu.cfs_period_us": 100000,
    "cpu,cpuacct/docker/cpu.cfs_quota_us": -1,
    "cpu,cpuacct/docker/cpu.cfs_period_us": 100000,
    "memory/memory.limit_in_bytes": GIB,
    "memory/memory.usage_in_bytes": GIB,
    "memory/memory.stat": f"inactive_file 0\ntotal_inactive_file {GIB // 4}",
}


@pytest.mark.parametrize("files", [VERSION_2, VERSION_1])
def test_a_container_limits_cores_and_memory(machine, files):
    assert Runner().threads == 64
    machine(files)
    assert Runner().threads == 3
    check_memory(0.2 * GIB, "")
    with pytest.raises(rg.InputError, match="256 MiB are free within the limit of this container"):
        check_memory(0.3 * GIB, "")


@pytest.mark.parametrize("memory", [{"MEM_PER_NODE": 40}, {"MEM_PER_CPU": 5}])
def test_slurm_limits_cores_and_memory(machine, monkeypatch, memory):
    for name, value in {"CPUS_ON_NODE": 8, "CPUS_PER_TASK": 4, **memory}.items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))
    assert Runner().threads == 4
    with pytest.raises(rg.InputError, match="SLURM granted"):
        check_memory(41 * 2**20, "")


def test_a_whole_node_from_slurm_is_no_limit(machine, monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "0")
    with pytest.raises(rg.InputError, match="free on this machine"):
        check_memory(2**60, "")


@pytest.mark.skipif(sys.platform != "linux", reason="sets limits as Linux does")
def test_ulimit_is_seen():
    program = """
import psutil, resource
from regulode.parallel import limits
resource.setrlimit(resource.RLIMIT_CPU, (600, 600))
limits.forecast(1200, 1)
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**27,) * 2)
limits.check_memory(2**26, "Too soon.")
limits.check_memory(2**28, "Ask for less.")
"""
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert "ulimit -t allows 10 min of CPU time, and this may need 20 min" in said
    assert said.endswith("are free under ulimit -v. Ask for less.\n")


@pytest.mark.parametrize(
    ("call", "long"),
    [
        (rg.infer, {"method": "pfbnet", "trees": 10**6}),
        (rg.fit, {"resamples": 1000}),
        (rg.fit, {"method": "iregard", "runs": 1000}),
    ],
)
def test_a_long_run_gives_its_forecast_before_any_work(tiny, monkeypatch, capsys, call, long):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(Runner, "round", interrupt)
    for options in {}, long:
        with pytest.raises(KeyboardInterrupt):
            call(tiny, threads=1, **options)
        said = re.search(r"This will take roughly \d+ (s|min) on 1 core", capsys.readouterr().err)
        assert bool(said) == bool(options)
