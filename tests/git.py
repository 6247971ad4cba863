"""A small site in a real git repository."""

import os
import subprocess
from itertools import count

from tests import needs

TREE = {"pattern": "{lang}/{path}.md", "source_lang": "en"}
FLAGS = "--pattern", TREE["pattern"], "--source-lang", "en"

EN = """---
title: Rotating logs
---

Logs are rotated every night, so that the disk never fills up.

## Settings

Set `keep` to the number of files that you want. The default is 14.

```sh
logs rotate --keep 14
```

Old files are compressed. See [the formats](/docs/formats) for the choices.

## Troubleshooting

- Look at the free space.
- Make sure that the service may write to the folder.
"""
DE = """---
title: Protokolle rotieren
---

Die Protokolle werden jede Nacht rotiert, damit die Platte nie vollläuft.

## Einstellungen

Setzen Sie `keep` auf die gewünschte Zahl der Dateien. Voreingestellt sind 14.

```sh
logs rotate --keep 14
```

Alte Dateien werden komprimiert. Die Auswahl steht unter [Formate](/de/docs/formats).

## Fehlersuche

- Prüfen Sie den freien Platz.
- Stellen Sie sicher, dass der Dienst in den Ordner schreiben darf.
"""
NEW_EN = "Rotation pauses while a backup is running, and goes on as soon as that has finished.\n\n"
NEW_DE = "Die Rotation ruht während einer Sicherung und geht weiter, sobald diese beendet ist.\n\n"
# A minute passes between any two commands.
_CLOCK = count(1_700_000_000, 60)


class Repository:
    def __init__(self, folder):
        needs.program("git")
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self.git("init", "--initial-branch=main")

    def git(self, *arguments):
        author = "-c", "user.name=Test", "-c", "user.email=test@example.org"
        command = ["git", *author, "-c", "commit.gpgsign=false", *map(str, arguments)]
        date = f"{next(_CLOCK)} +0000"
        env = os.environ | {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        return subprocess.check_output(command, cwd=self.folder, env=env, text=True).strip()

    def write(self, files):
        """None deletes a file."""
        for name, text in files.items():
            file = self.folder / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink() if text is None else file.write_text(text)

    def commit(self, files, message="Edit"):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", f"--message={message}")
        return self.git("rev-parse", "HEAD")
