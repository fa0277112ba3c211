"""A real cluster of two nodes, on loopback only and with all of Ray's outside contact off."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from processes import started, summary, wait_for
from simulators import SIMULATE, front, install

CLUSTER = """
import sys, time
import ray
from ray.cluster_utils import Cluster

# A head from `ray.init` is the only kind that sends no usage report at all.
node = {"num_cpus": 1, "object_store_memory": 100 * 2**20}
ray.init(address="local", include_dashboard=False, **node)
cluster = Cluster()
cluster.head_node = ray._private.worker._global_node
cluster.add_node(wait=False, node_ip_address="127.0.0.1", **node)
while len(ray.nodes()) < 2:
    time.sleep(0.1)
print("address", cluster.address, flush=True)
sys.stdin.read()
"""

PLUGIN = """
import os, signal, time
from pathlib import Path
from pymoo.problems.multi.zdt import ZDT1

class Fatal(ZDT1):
    calls = node = 0

    def __init__(self, folder):
        super().__init__()
        self.folder = Path(folder)

    def _evaluate(self, x, out, *args, **kwargs):
        self.calls += 1
        self.node = self.node or os.getppid()  # once: a worker outlives its node for a moment
        (self.folder / f"node-{self.node}").touch()
        if len(list(self.folder.glob("node-*"))) < 2 and self.folder.name == "signs":
            time.sleep(0.2)  # until the other node has joined in
        if (self.folder / "kill-node").exists():
            time.sleep(0.05)
        for name, victim in (("worker", os.getpid()), ("node", self.node)):
            if self.calls > 2 and (self.folder / f"kill-{name}").exists():
                if name == "worker" or str(victim) != (self.folder / "kill-node").read_text():
                    (self.folder / f"kill-{name}").unlink(missing_ok=True)
                    os.kill(victim, signal.SIGKILL)
        super()._evaluate(x, out)
"""


@pytest.fixture(scope="module")
def cluster():
    with tempfile.TemporaryDirectory(prefix="ray") as home:  # short, because sockets live in it
        # Stops the probes for cloud metadata.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        switches = {
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_worker_niceness": "0",  # or the other tests would starve its workers
        }
        environment = {**os.environ, **switches, "HOME": home, "RAY_TMPDIR": home}
        with subprocess.Popen(
            [sys.executable, "-c", CLUSTER],
            env=environment,
            cwd=home,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            address = next(line.split()[1] for line in process.stdout if line.startswith("address"))
            assert address.startswith("127.0.0.1:")
            raylets = [
                child
                for child in psutil.Process(process.pid).children()
                if child.name() == "raylet"
            ]
            yield (
                address,
                environment,
                min(raylets, key=lambda raylet: (raylet.create_time(), raylet.pid)).pid,
            )
            process.communicate(timeout=60)


def test_a_plug_in_familys_folds_run_on_the_cluster(cluster, run, houses):
    address, environment, _ = cluster
    common = ["--config-dir", str(Path(__file__).parents[2] / "docs/example"), "experiment=steps"]
    common += ["data.path=houses.csv", "data.target=price", "tracking=none", "report=false"]
    common += ["search.generations=6", "search.population=8", "migration.interval=2"]
    on_ray = ["engine=ray", f"engine.address={address}", "hydra.run.dir=ray"]
    subprocess.run(
        [sys.executable, "-m", "rbfmo", *common, *on_ray], env=environment, check=True, timeout=200
    )
    assert Path("ray/front.csv").read_text() == run(*common).text("front.csv")


def test_our_algorithm_and_one_of_pymoos_give_the_serial_front(cluster, run):
    address, environment, _ = cluster
    common = ["problem=pymoo", "problem.name=tnk", "tracking=none", "report=false"]
    common += ["search.generations=12", "search.population=8", "migration.interval=2"]
    names = ["default", "nsga3"]
    on_ray = ["engine=ray", f"engine.address={address}", "hydra.sweep.dir=ray"]
    command = [
        sys.executable,
        "-m",
        "rbfmo",
        "-m",
        *common,
        *on_ray,
        f"algorithm={','.join(names)}",
    ]
    subprocess.run(command, env=environment, check=True, timeout=300)
    for job, name in enumerate(names):
        serial = run(*common, f"algorithm={name}")
        assert Path(f"ray/{job}/front.csv").read_text() == serial.text("front.csv")


def test_a_simulators_batches_run_on_the_cluster(cluster, cli):
    address, environment, _ = cluster
    install()
    on_ray = ["engine=ray", f"engine.address={address}", "hydra.run.dir=ray"]
    command = [sys.executable, "-m", "rbfmo", *SIMULATE, "algorithm=default", *on_ray]
    subprocess.run(command, env=environment, check=True, timeout=300)
    assert cli(*SIMULATE, "algorithm=default", "engine=serial", "hydra.run.dir=serial").code == 0
    assert front("ray") == front("serial")


def test_sigterm_saves_the_front_as_on_any_engine(cluster):
    address, environment, _ = cluster
    endless = ["problem=pymoo", "search.generations=1000000", "tracking=none", "report=false"]
    on_ray = ["engine=ray", f"engine.address={address}", "hydra.run.dir=ray"]
    with started(*endless, *on_ray, env=environment) as process:
        wait_for(Path("ray/checkpoint.json").exists)
        process.send_signal(signal.SIGTERM)
        process.communicate(timeout=90)
    assert (process.returncode, summary("ray")["status"]) == (130, "interrupted")
    assert Path("ray/front.csv").exists()


@pytest.mark.parametrize("victim", ["worker", "node"])
def test_the_front_is_the_serial_one_even_when_part_of_the_cluster_dies(
    cluster, run, tmp_path, victim
):
    address, environment, head = cluster
    for folder in ("own", "signs", "unused"):
        Path(folder).mkdir()
    Path("own/own_fatal.py").write_text(PLUGIN)
    Path(f"signs/kill-{victim}").write_text(str(head))
    common = [
        "--config-dir",
        "own",
        "problem=pymoo",
        "problem._target_=own_fatal.Fatal",
        "islands.main.copies=5",
        "search.population=8",
        "search.generations=40",
        "migration.interval=5",
        "tracking=none",
        "report=false",
    ]
    on_ray = [
        f"+problem.folder={tmp_path / 'signs'}",
        "engine=ray",
        f"engine.address={address}",
        "hydra.run.dir=ray",
    ]
    subprocess.run(
        [sys.executable, "-m", "rbfmo", *common, *on_ray], env=environment, check=True, timeout=200
    )
    assert not Path(f"signs/kill-{victim}").exists()
    assert len(list(Path("signs").glob("node-*"))) == 2
    assert Path("ray/front.csv").read_text() == run(*common, "+problem.folder=unused").text(
        "front.csv"
    )


@pytest.mark.parametrize("address", ["closed", "local", "auto"])
def test_an_unreachable_address_is_refused_and_no_cluster_is_started(cli, address):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = address.replace("closed", f"127.0.0.1:{closed.getsockname()[1]}")
        result = cli("engine=ray", f"engine.address={address}", "hydra.run.dir=run")
    assert result.err.startswith("error: engine.address") and not Path("run").exists()
