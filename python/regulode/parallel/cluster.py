"""Runs blocks on the workers of a dask.distributed scheduler."""

import pickle
import time
import warnings
from contextlib import suppress
from typing import Any

from threadpoolctl import threadpool_limits

from regulode._core import Control, __version__
from regulode.errors import InputError, RunError, import_extra
from regulode.notes import note
from regulode.parallel.blocks import Block, Result, TargetError, Task, run_block

CONNECT_SECONDS = 3
BLOCKS_PER_THREAD = 2
"""One runs while the next waits, so that no worker idles for a round trip."""


class Cluster:
    """A connection that lasts for a run, and the data already sent through it."""

    def __init__(self, scheduler: str | None, client: Any) -> None:
        self._owned = client is None
        self.client = _connect(str(scheduler)) if self._owned else client
        self._sent: dict[int, tuple[object, Any]] = {}
        if not self.client.nthreads():
            note("The scheduler has no workers yet. The run starts when one joins.")

    def send(self, value: object) -> Any:
        """A future of ``value``. Unlike scattered data, it outlives the loss of every worker."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(_unpack, __version__, _pack(value), pure=False)

    def send_once(self, value: object) -> Any:
        if id(value) not in self._sent:
            self._sent[id(value)] = (value, self.send(value))
        return self._sent[id(value)][1]

    def close(self) -> None:
        self._sent.clear()
        if self._owned:
            self.client.close()


class Remote:
    """The blocks of one round. Dask runs a block again if its worker dies."""

    done = 0.0

    def __init__(self, cluster: Cluster, task: Task, data: object, state: object) -> None:
        self._client = cluster.client
        self._work = (task, cluster.send_once(data), cluster.send(state))
        self._running: dict[Any, Block] = {}
        self._threads, self._counted = 1, float("-inf")

    @property
    def capacity(self) -> int:
        """Follows the cluster as workers come and go."""
        if time.monotonic() > self._counted + 1 and self._client.status == "running":
            with suppress(OSError):  # a lost scheduler is reported by `collect`
                self._threads = max(1, sum(self._client.nthreads().values()))
            self._counted = time.monotonic()
        return BLOCKS_PER_THREAD * self._threads

    def submit(self, block: Block) -> None:
        self._running[self._client.submit(_run, *self._work, block, pure=False)] = block

    def collect(self, timeout: float) -> list[tuple[Block, Result]]:
        deadline = time.monotonic() + timeout
        while not any(future.done() for future in self._running) and time.monotonic() < deadline:
            time.sleep(timeout / 20)
        finished = [future for future in self._running if future.done()]
        try:
            return [(self._running.pop(future), future.result()) for future in finished]
        except (InputError, TargetError):
            raise
        except Exception as error:
            raise RunError(
                f"The cluster could not finish a block ({type(error).__name__}: {error}). Check "
                "that the scheduler is up, and that each worker has regulode and enough memory."
            ) from error

    def close(self) -> None:
        if self._running and self._client.status == "running":
            self._client.cancel(list(self._running))


def _connect(address: str) -> Any:
    distributed = import_extra("distributed", "dask")
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address} ({error}). Start one with "
            "`dask scheduler`, and give the address that it prints, such as tcp://node1:8786."
        ) from error


class _Parcel:
    """Moves between workers as plain bytes. Dask would rebuild its arrays on the memory of a
    message, where they may be misaligned, and the kernels refuse those."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __reduce__(self) -> tuple[object, ...]:
        return _unpack, (__version__, _pack(self.value))


def _pack(value: object) -> bytes:
    return pickle.dumps(value, protocol=4)


def _unpack(version: str, packed: bytes) -> _Parcel:
    if version != __version__:
        raise InputError(
            f"A worker has regulode {__version__}, and this machine {version}. "
            "Install the same version on both."
        )
    return _Parcel(pickle.loads(packed))


def _run(task: Task, data: _Parcel, state: _Parcel, block: Block) -> Result:
    threadpool_limits(1, user_api="blas")  # as in a local run, so that sums round alike
    return run_block(task, data.value, state.value, block, Control(1))
