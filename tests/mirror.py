"""A dump server on loopback, laid out like Wikimedia's, that can be made to misbehave."""

import hashlib
import json
import re
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

_JOBS = {
    "multistream": "articlesmultistreamdump",
    "pages-articles": "articlesdump",
    "page_props": "pagepropstable",
    "langlinks": "langlinkstable",
    "": "othertable",
}


class Request(NamedTuple):
    name: str
    headers: dict
    time: float


class Mirror:
    """`faults[file name]` lists what the next requests for it meet, one fault each.

    A fault is `(status, headers)`, "cut" (half of it), "drip" (a byte), "corrupt" or "no range".
    """

    def __init__(self):
        self.url = ""
        self.files = {}
        self.faults = defaultdict(list)
        self.requests = []
        self.seconds_a_request = 0
        self.most_connections = 0
        self._connections = 0
        self._lock = threading.Lock()

    def publish(self, wiki, date, files, unfinished=(), failed=()):
        """Serve `files`, a mapping of names to bytes. `unfinished` and `failed` name jobs."""
        jobs = {}
        for name, content in files.items():
            job = next(job for word, job in _JOBS.items() if word in name)
            status = "in-progress" if job in unfinished else "failed" if job in failed else "done"
            jobs.setdefault(job, {"status": status, "files": {}})["files"][name] = {
                "size": len(content),
                "url": f"/{wiki}/{date}/{name}",
                "md5": hashlib.md5(content).hexdigest(),
                "sha1": hashlib.sha1(content).hexdigest(),
            }
            self.files[f"/{wiki}/{date}/{name}"] = content
        self.files[f"/{wiki}/{date}/dumpstatus.json"] = json.dumps({"jobs": jobs}).encode()
        self._list(f"/{wiki}/", date)

    def publish_export(self, wiki, date, files, finished=True):
        """Serve a content file export. Its date has hyphens."""
        root = f"/other/mediawiki_content_current/{wiki}/"
        if finished:
            sums = (f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in files.items())
            files = files | {"SHA256SUMS": "".join(sums).encode()}
        self.files |= {f"{root}{date}/xml/bzip2/{name}": data for name, data in files.items()}
        self._list(root, date)

    def _list(self, folder, date):
        listing = self.files.get(folder, b'<a href="../">../</a><a href="latest/">latest/</a>')
        self.files[folder] = listing + f'<a href="{date}/">{date}/</a>\n'.encode()

    def publish_folder(self, folder):
        """Serve every `wiki-date-...` file in a folder."""
        dumps = defaultdict(dict)
        for file in folder.glob("*wiki*-*-*"):
            dumps[tuple(file.name.split("-")[:2])][file.name] = file.read_bytes()
        for (wiki, date), files in dumps.items():
            self.publish(wiki, date, files)

    def asked_for(self, name):
        return [request for request in self.requests if request.name == name]

    def answer(self, path, headers):
        """The status, headers and body to send. The headers may promise a longer body."""
        name = path.rpartition("/")[2]
        self.requests.append(Request(name, headers, time.time()))
        time.sleep(self.seconds_a_request)
        fault = self.faults[name].pop(0) if self.faults[name] else None
        if isinstance(fault, tuple):
            return *fault, b""
        if path not in self.files:
            return 404, {}, b""
        status, extra, body = 200, {}, self.files[path]
        wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", headers.get("Range", ""))
        if wanted and fault != "no range":
            first, last = int(wanted[1]), int(wanted[2] or len(body) - 1)
            status, extra = 206, {"Content-Range": f"bytes {first}-{last}/{len(body)}"}
            body = body[first : last + 1]
        extra["Content-Length"] = len(body)
        faulty = {"cut": body[: len(body) // 2], "drip": body[:1], "corrupt": bytes(len(body))}
        return status, extra, faulty.get(fault, body)

    @contextmanager
    def connection(self):
        with self._lock:
            self._connections += 1
            self.most_connections = max(self.most_connections, self._connections)
        yield
        with self._lock:
            self._connections -= 1


@contextmanager
def serve():
    """Yield an empty `Mirror`, whose `url` is for `--mirror`."""
    mirror = Mirror()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with mirror.connection():
                path = self.path.removeprefix("/dumps")
                status, headers, body = mirror.answer(path, dict(self.headers))
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in ({"Content-Length": 0} | headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        mirror.url = f"http://127.0.0.1:{server.server_port}/dumps"
        try:
            yield mirror
        finally:
            server.shutdown()
