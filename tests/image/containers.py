"""Running a command from an image's files, as a container engine would, with none."""

import json
import subprocess
import tempfile
from pathlib import Path

from tests.operations.processes import Process

# Runs in a mount namespace of its own. What the command writes to its root goes to `written`.
ENTER = """set -e
image=$1 mode=$2 shared=$3 user=$4 && cd "$5" && shift 5
mkdir root written work
mount -t overlay overlay -o "lowerdir=$image,upperdir=written,workdir=work" root
touch root/etc/hosts && mount --bind /etc/hosts root/etc/hosts
for folder in dev proc sys; do mkdir -p root/$folder && mount --rbind /$folder root/$folder; done
for folder in dev/shm tmp; do mount -t tmpfs tmpfs root/$folder; done
[ -z "$shared" ] || mount --bind "$shared" root/mnt
mount -o "remount,bind,$mode" root
exec chroot --userspec="$user" --groups= root "$@"
"""
OFFLINE = "unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"


def buildah(*arguments):
    return subprocess.check_output(["buildah", *arguments], text=True).strip()


class Image:
    """An image in buildah's storage, mounted until `close`."""

    def __init__(self, name, scratch):
        self._scratch, self._container = scratch, buildah("from", "--pull-never", name)
        self.root = Path(buildah("mount", self._container))
        self.config = json.loads(buildah("inspect", "--type=image", name))["OCIv1"]["config"]

    def close(self):
        buildah("rm", self._container)

    def command(self, command, env=None, *, read_only=False, user=None, shared=""):
        """Return what runs `command` in a fresh container. The folder `shared` is its /mnt."""
        user = user or self.config["User"]
        accounts = [line.split(":") for line in (self.root / "etc/passwd").read_text().splitlines()]
        group, home = next(((own[3], own[5]) for own in accounts if own[2] == user), ("0", "/"))
        variables = [f"HOME={home}", *self.config["Env"], *map("=".join, (env or {}).items())]
        layer = tempfile.mkdtemp(dir=self._scratch)
        return [
            *("unshare", "--mount", "sh", "-c", ENTER, "sh", self.root),
            *("ro" if read_only else "rw", shared, f"{user}:{group}", layer),
            *("/usr/bin/env", "--ignore-environment", "--chdir", self.config["WorkingDir"]),
            *variables,
            *command,
        ]

    def run(self, *command, status=0, **options):
        """Run a command with no network but loopback, and return what it printed."""
        with Process(*OFFLINE, *self.command(command, **options)) as process:
            return process.ends_with(status)

    def compiled(self):
        """Return the kernels that any container has had to compile, if its root was writable."""
        return sorted(file.name for file in self._scratch.glob("*/written/**/*.nbc"))
