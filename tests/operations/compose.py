"""The services of docker-compose.yml, each with a network and a disk of its own."""

import json
import os
import subprocess
import time

from tests import needs
from tests.operations.processes import ROOT, Process

# Runs in a mount namespace of its own. The code stays in sight, as an image's would.
ENTER = """mount --bind "$1" /etc/hosts && mount -t tmpfs tmpfs "$2" && cd "$2" &&
export TMPDIR="$2" && shift 2 && exec "$@"
"""


def ip(*arguments):
    subprocess.run([needs.program("ip"), *arguments], check=True, capture_output=True)


class Network:
    """Hosts on a bridge that has no link to this machine's own network."""

    def __init__(self, names, folder, stack):
        self._prefix, self._folder, self._stack = f"polydrift-{os.getpid()}-", folder, stack
        switch = self._add_namespace("switch")
        ip("-n", switch, "link", "add", "br0", "up", "type", "bridge")
        addresses = {name: f"10.66.0.{n}" for n, name in enumerate(names, 1)}
        for name, address in addresses.items():
            host = self._add_namespace(name)
            ip("-n", host, "link", "add", "eth0", "type", "veth", "peer", name, "netns", switch)
            ip("-n", switch, "link", "set", "dev", name, "master", "br0", "up")
            ip("-n", host, "address", "add", f"{address}/24", "dev", "eth0")
            for link in ("lo", "eth0"):
                ip("-n", host, "link", "set", link, "up")
            ip("-n", host, "route", "add", "default", "dev", "eth0")
        lines = ["127.0.0.1 localhost", *(f"{at} {name}" for name, at in addresses.items())]
        (folder / "hosts").write_text("\n".join(lines) + "\n")
        (folder / "home").mkdir()

    def _add_namespace(self, name):
        ip("netns", "add", self._prefix + name)
        self._stack.callback(ip, "netns", "delete", self._prefix + name)
        return self._prefix + name

    def start(self, host, command, env):
        enter = ["ip", "netns", "exec", self._prefix + host, "sh", "-c", ENTER, "sh"]
        folders = [self._folder / "hosts", self._folder / "home"]
        return self._stack.enter_context(Process(*enter, *folders, *command, env=env))


def read_services():
    config = [needs.program("docker-compose"), "config", "--format", "json"]
    return json.loads(subprocess.check_output(config, cwd=ROOT))["services"]


class Compose:
    """Starts services in the order of their dependencies.

    With an `image`, those that are built run from its files. Without, they run this checkout.
    """

    def __init__(self, folder, stack, image=None):
        if os.geteuid():
            needs.missing("network namespaces need root")
        self.services, self.running, self._image = read_services(), {}, image
        self.services["s3"]["command"].insert(0, needs.program("weed"))  # its image's entry point
        needs.program("wget")
        self._hosts = {
            f"{name}{n or ''}": name
            for name, service in self.services.items()
            for n in range(service.get("deploy", {}).get("replicas", 1))
        }
        self._network = Network(self._hosts, folder, stack)

    def replicas(self, name):
        return [host for host, service in self._hosts.items() if service == name]

    def run(self, host, command):
        service = self.services[self._hosts[host]]
        if self._image and "build" in service:
            command = self._image.command(command, service["environment"], read_only=True)
        return self._network.start(host, command, service["environment"])

    def up(self, name):
        needed = self.services[name].get("depends_on", {})
        for other in needed.keys() - self.running.keys():
            self.up(other)
        for other, dependency in needed.items():
            for host in self.replicas(other):
                if dependency["condition"] == "service_healthy":
                    self._await_health(host)
                else:
                    self.running[host].ends_with(0)
        for host in self.replicas(name):
            self.running[host] = self.run(host, self.services[name]["command"])

    def top(self):
        """Return the ranking that the demo has left in the bucket."""
        top = ["polydrift", "top", "s3://polydrift/demo", "--limit=999", "--json"]
        return json.loads(self.run("demo", top).ends_with(0))

    def _await_health(self, host):
        check = self.services[self._hosts[host]]["healthcheck"]["test"][1:]
        self.running[host].while_alive(lambda: self.run(host, check).wait() == 0 or time.sleep(1))
