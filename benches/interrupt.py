"""How long each method takes to exit after Ctrl-C, at several moments of a long run."""

import signal
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import print_table
from regulode.synthetic import hill_network, time_series

MOMENTS = (1.0, 2.3, 3.7)
FEW = ",".join(f"G{i}" for i in range(1, 41))
COMMANDS = {
    "fused": ["infer"],
    "pfbnet, native": ["infer", "--method=pfbnet", "--engine=native"],
    "pfbnet, XGBoost": ["infer", "--method=pfbnet"],
    "iregard": ["infer", "--method=iregard", f"--regulators={FEW}", f"--targets={FEW}"],
    "stepwise": ["fit", f"--genes={FEW}", "--resamples=500"],
}


def latency(arguments: list[object], moment: float) -> float:
    with subprocess.Popen(
        [sys.executable, "-m", "regulode", "--quiet", *map(str, arguments)],
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        time.sleep(moment)
        process.send_signal(signal.SIGINT)
        sent = time.perf_counter()
        if (status := process.wait()) not in (130, -signal.SIGINT):
            raise RuntimeError(f"{arguments} ended with status {status}, not by Ctrl-C")
        return time.perf_counter() - sent


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        files = [time_series(hill_network(1500), series=20).write(folder)["expression"]]
        files += ["-o", Path(folder) / "out"]
        print_table(
            ["Method", "Longest wait, s"],
            (
                [name, max(latency([*words, *files], moment) for moment in MOMENTS)]
                for name, words in COMMANDS.items()
            ),
        )
