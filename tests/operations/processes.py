"""Real servers and jobs, as processes on loopback."""

import os
import random
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

from distributed import Client

from tests import needs

ROOT = Path(__file__).parents[2]
DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# Only a bound on a test that has gone wrong.
PATIENCE = 240


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"{condition} never held"
        time.sleep(0.05)
    return value


@contextmanager
def polling(look):
    """Call `look` again and again during the block and once after it. Yields what it saw."""
    stop, seen, errors = threading.Event(), [], []

    def poll():
        try:
            while not stop.wait(0.005):
                seen.append(look())
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=poll)
    thread.start()
    try:
        yield seen
    finally:
        stop.set()
        thread.join()
    if errors:
        raise errors[0]
    seen.append(look())


def free_port():
    """One below the range that the system hands out, so that it stays free across a restart."""
    while True:
        port = random.SystemRandom().randrange(10_000, 22_000)
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port


def environment(**extra):
    """This one, without its AWS account or Dask settings, and with this Python's programs first."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("AWS_", "DASK_"))}
    paths = {"PATH": Path(sys.executable).parent, "PYTHONPATH": ROOT}
    return (
        inherited
        | {
            name: os.pathsep.join(filter(None, [str(first), inherited.get(name)]))
            for name, first in paths.items()
        }
        | {"AWS_EC2_METADATA_DISABLED": "true", "DASK_CONFIG": str(ROOT / "deploy" / "dask.yaml")}
        | extra
    )


class ProcessGroup:
    """A process and those that it starts, which end with the `with` block."""

    @property
    def output(self):
        return os.pread(self._log.fileno(), 1 << 24, 0).decode()

    def ends_with(self, status):
        assert self.wait(PATIENCE) == status, self.output
        return self.output

    def while_alive(self, condition):
        """Wait for a condition, but not on a process that has ended."""

        def holds():
            assert self.poll() is None, self.output
            return condition()

        return wait_until(holds)

    def signal_all(self, number):
        os.killpg(self.pid, number)

    def destroy(self):
        if self.poll() is None:
            self.signal_all(signal.SIGKILL)
        self.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.destroy()


class Process(ProcessGroup, subprocess.Popen):
    """A command in a process group of its own."""

    def __init__(self, *command, env=None, cwd=None):
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        super().__init__(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            env=environment(**env or {}),
            cwd=cwd,
            start_new_session=True,
        )


class DaskCluster:
    """`dask scheduler` and `dask worker`s, with the settings of deploy/dask.yaml."""

    def __init__(self):
        self._port = free_port()
        self.address = f"tcp://127.0.0.1:{self._port}"
        self.workers = []
        self.start_scheduler()

    def start_scheduler(self):
        self.scheduler = Process(*DASK, "scheduler", "--port", self._port, *LOOPBACK)
        self.scheduler.while_alive(lambda: "Scheduler at" in self.scheduler.output)

    def client(self):
        return Client(self.address, set_as_default=False)

    def add_workers(self, count=1, memory_limit=0, env=None):
        flags = ["--no-nanny", "--nthreads", 1, "--memory-limit", memory_limit, *LOOPBACK]
        added = [Process(*DASK, "worker", self.address, *flags, env=env) for _ in range(count)]
        self.workers += added
        for worker in added:
            worker.while_alive(lambda worker=worker: "Registered to" in worker.output)
        return added

    def scale(self, count):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while len(self.workers) > count:
            self.workers.pop().destroy()
        self.add_workers(count - len(self.workers))
        with self.client() as client:
            wait_until(lambda: len(client.nthreads()) == count)

    def close(self):
        for process in (self.scheduler, *self.workers):
            process.destroy()


class Store:
    """SeaweedFS with the bucket `lake`. Not `weed mini`, whose admin port ignores -ip.bind."""

    def __init__(self, folder, gigabytes=4):
        import s3fs

        services = ("master", "volume", "filer", "s3")
        names = [f"{service}.port{kind}" for service in services for kind in ("", ".grpc")]
        names.append("metricsPort")
        ports = set()
        while len(ports) < len(names):
            ports.add(free_port())
        self._ports, self._folder = dict(zip(names, ports, strict=True)), folder
        self._volumes = gigabytes * 1024 // 64
        endpoint = f"http://127.0.0.1:{self._ports['s3.port']}"
        key, self.secret = "tester", "open-sesame-4711"
        self.options = {"endpoint_url": endpoint, "key": key, "secret": self.secret}
        self.flags = [f"--storage-options={name}={value}" for name, value in self.options.items()]
        self._keys = {"AWS_ACCESS_KEY_ID": key, "AWS_SECRET_ACCESS_KEY": self.secret}
        self.variables = self._keys | {"AWS_ENDPOINT_URL": endpoint}
        self.fs = s3fs.S3FileSystem(**self.options, use_listings_cache=False)
        self.start()

    def start(self):
        self.server = Process(
            *(needs.program("weed"), "server", "-s3", f"-dir={self._folder}"),
            *(f"-volume.max={self._volumes}", "-master.volumeSizeLimitMB=64"),
            *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.port.iceberg=0"),
            *("-master.peers=none", "-master.telemetry=false"),
            *(f"-{name}={port}" for name, port in self._ports.items()),
            env=self._keys,
            cwd=self._folder,
        )
        self.server.while_alive(self._takes_writes)

    def requests(self):
        """How many S3 requests the server has answered, by its own count."""
        with urlopen(f"http://127.0.0.1:{self._ports['metricsPort']}/metrics") as page:
            lines = [line for line in page if line.startswith(b"SeaweedFS_s3_request_total")]
        return round(sum(float(line.split()[-1]) for line in lines))

    def _takes_writes(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self._ports["s3.port"])):
            self.fs.makedirs("lake", exist_ok=True)
            self.fs.pipe_file("lake/ready", b"yes")
            return True
        return False
