"""Writes commands.md and checks.md from the code: `uv run python docs/generate_commands.py`."""

from pathlib import Path

import typer

from polydrift import jobs
from polydrift.jobs.cli import app

PAGE = Path(__file__).with_name("commands.md")
INTRODUCTION = """# Commands and settings

<!-- Written by docs/generate_commands.py. -->

- A SOURCE is a [dump file](dumps.md), a [table or a tree of documents](sources.md), a folder or
  glob of them, or an earlier run. Every path may be an fsspec URL, such as `s3://bucket/runs/a`.
- Results go to standard output. Progress and logs go to standard error. In a file or pipe
  both are UTF-8, whatever the system's code page.
- The exit status is 0 when done, 2 for bad input or settings, 3 when `check` finds drift, and 1 for
  anything else, which a retry may cure. After SIGINT or SIGTERM it is 130 or 143.
- `polydrift --install-completion` sets up shell completion.
- A setting's flag is also a key of the `--config` file, and a keyword of the command's function.
  Flags that say where and how to write, such as `--out` and `--json`, are no settings.
- Flags override the file. Each switch has an opposite for that, such as `--no-overwrite`.

```toml
topics = 200
langs = ["de", "fi"]
storage_options = { endpoint_url = "https://s3.example.org" }
```

```python
from polydrift import jobs

if __name__ == "__main__":  # local workers import this script again
    outcome = jobs.run("dumps/", "runs/a", topics=200, langs=["de", "fi"])
    worst = jobs.top(outcome.out, limit=5)
```

Functions that compute also take a `distributed.Client` as `client`. They raise `jobs.InputError`
for status 2 and `jobs.ServiceError` for a cluster or store that fails, and log to the logger
`polydrift`. `run --dry-run` is `jobs.dry_run`.
"""
CHECKS_PAGE = PAGE.with_name("checks.md")
CHECKS_INTRODUCTION = """# Checks

<!-- Written by docs/generate_commands.py. -->

Each row of [`differences/`](tables.md#differences) names the check that found it, and
`polydrift checks` lists them all. Their ids are public, and stay.

Every command that finds differences takes `--disable`. `CHECK:LANG` turns a check off for one
language alone:

```toml
disable = ["copied", "link:de"]
```

To silence one place, [pass over it](translations.md#silence-what-is-meant) instead.
"""
FAMILIES = {
    "translation": "Translated pages",
    "catalogue": "Catalogues",
    "article": "Whole versions, and independent articles",
}


def checks_page():
    sections = [CHECKS_INTRODUCTION]
    for family, title in FAMILIES.items():
        lines = [
            f"| `{c.id}` | `{c.kind}` | {c.description}{'' if c.flags else ' It is only listed.'} |"
            for c in jobs.checks()
            if c.family == family
        ]
        sections.append(
            "\n".join([f"## {title}\n", "| Check | `kind` | Finds |", "|---|---|---|", *lines, ""])
        )
    return "\n".join(sections)


def rows(options):
    lines = ["| Flag | Meaning |", "|---|---|"]
    for option in options:
        usage = " ".join([option.opts[0], *filter(None, [option.metavar])])
        cells = (f"`{usage}`", option.help)
        lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return "\n".join(lines)


def page():
    commands = typer.main.get_command(app).commands
    groups = {name: {} for name in commands}
    for name, command in commands.items():
        for option in command.params:
            if option.param_type_name == "option":
                groups[name].setdefault(option.rich_help_panel, []).append(option)
    tables = [(title, rows(group)) for own in groups.values() for title, group in own.items()]
    # A group that several commands share is listed once, at the end.
    shared = {}
    for title, table in tables:
        if title and tables.count((title, table)) > 1:
            shared.setdefault(title, table)

    sections = [INTRODUCTION]
    for name, command in commands.items():
        arguments = [p.metavar for p in command.params if p.param_type_name == "argument"]
        links = [title for title, group in groups[name].items() if shared.get(title) == rows(group)]
        own = [o for title, group in groups[name].items() if title not in links for o in group]
        also = ", ".join(f"[{title}](#{title.lower().replace(' ', '-')})" for title in links)
        usage = " ".join(["polydrift", name, *arguments])
        sections.append(
            f"## {name}\n\n`{usage}`\n\n{command.help}\n\n{rows(own)}\n\n"
            + f"Also: {also}.\n" * bool(also)
        )
    sections.append("## Shared settings\n")
    sections += [f"### {title}\n\n{table}\n" for title, table in shared.items()]
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
    CHECKS_PAGE.write_text(checks_page(), encoding="utf-8")
