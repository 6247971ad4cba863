"""A small manual in English, German and Arabic, of which some pages have gone stale."""

_STEPS = range(101, 113)
ENGLISH = """# Install the agent

The 𠮷 agent waits 30 seconds for the server before it gives up and writes an error to the log.

Start it with the option `--verbose` to see every request that it sends to the server.

Read the [security guide](https://example.org/security) before you open the port to other machines.

```sh
agent init
agent start --port 4317
agent status
```

| Setting | Default | Meaning |
|---|---|---|
| `retries` | | How often a request is repeated |
| `timeout` | 45 | How long a request may take |

{steps}

{section}## Remove the agent

Stop the agent first, and then delete its folder together with all the files that it has written.
"""
SECTION = """## Certificates

Every client needs a certificate of its own, which the server checks whenever it connects. Renew it
well before it runs out, since a client without a valid one loses all of the data that it sends.

"""
GERMAN = """# Den Agenten installieren

Der 𠮷 Agent wartet 30 Sekunden auf den Server, bevor er aufgibt und einen Fehler ins Log schreibt.

Starte ihn mit der Option `--verbose`, um jede Anfrage zu sehen, die er an den Server schickt.

Lies die [Sicherheitshinweise](https://example.org/security), bevor du den Port für andere öffnest.

```sh
agent init
agent start --port 4317
agent status
```

| Einstellung | Vorgabe | Bedeutung |
|---|---|---|
| `retries` | | Wie oft eine Anfrage wiederholt wird |
| `timeout` | 45 | Wie lange eine Anfrage dauern darf |

{steps}

## Den Agenten entfernen

Stoppe zuerst den Agenten, und lösche dann seinen Ordner mit allen Dateien, die er geschrieben hat.
"""
ARABIC = """# تثبيت الوكيل

ينتظر 𠮷 الوكيل الخادم 30 ثانية قبل أن يتوقف عن المحاولة ويكتب رسالة خطأ في ملف السجل.

شغّله مع الخيار `--verbose` لكي ترى كل طلب يرسله الوكيل إلى الخادم أثناء عمله.

اقرأ [دليل الأمان](https://example.org/security) قبل أن تفتح المنفذ للأجهزة الأخرى في الشبكة.

```sh
agent init
agent start --port 4317
agent status
```

| الإعداد | القيمة | المعنى |
|---|---|---|
| `retries` | | عدد مرات تكرار الطلب الواحد |
| `timeout` | 45 | المدة التي قد يستغرقها الطلب |

{steps}

## إزالة الوكيل

أوقف الوكيل أولًا، ثم احذف مجلده مع جميع الملفات التي كتبها أثناء عمله على الجهاز.
"""
_TEMPLATES = {
    "en": (ENGLISH, "- Check that step {} has ended."),
    "de": (GERMAN, "- Prüfe, ob Schritt {} beendet ist."),
    "ar": (ARABIC, "- تحقق من انتهاء الخطوة {} بنجاح."),
}
# Its name would be a link, a mention and markup in Markdown.
AWKWARD = "a [b](c) @team #1 <i>*d*"


def page(lang, *edits, section=""):
    template, step = _TEMPLATES[lang]
    text = template.format(steps="\n".join(map(step.format, _STEPS)), section=section)
    for old, new in edits:
        text = text.replace(old, new)
    return text


def pages():
    """By file. `guide/install` has five faults in German, and `limits` one in two languages."""
    stale = [("30 Sek", "60 Sek"), ("--verbose", "--debug"), ("/security", "/safe%20use")]
    return {
        **{f"{lang}/sound-{n}.md": page(lang) for lang in _TEMPLATES for n in range(8)},
        "en/guide/install.md": page("en", section=SECTION),
        "de/guide/install.md": page("de", *stale, ("--port 4317", "--listen 55680")),
        "en/limits.md": page("en", ("| 45", "| 90")),
        "de/limits.md": page("de"),
        "ar/limits.md": page("ar"),
        f"en/{AWKWARD}.md": page("en", ("30 sec", "75 sec")),
        f"de/{AWKWARD}.md": page("de"),
        "en/new.md": page("en"),
        "de/old.md": page("de"),
    }


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder
