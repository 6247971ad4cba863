"""What a report holds, read from its files as the page reads it."""

import json
import re
import zlib
from base64 import b64decode
from pathlib import Path


class Contents:
    def __init__(self, page):
        page = Path(page)
        self.header = json.loads(re.search(r'id="data">(.*?)</script>', page.read_text("utf-8"))[1])
        packed = self.header.get("chunks") or dict(
            re.fullmatch(r'polydriftChunk\("(.*)","(.*)"\)\n', file.read_text()).groups()
            for file in (page.parent / self.header["folder"]).rglob("*.js")
        )
        self.chunks = {n: json.loads(zlib.decompress(b64decode(own))) for n, own in packed.items()}
        shards = (own for name, own in self.chunks.items() if name.startswith("documents/"))
        self.documents = {document["doc_id"]: document for shard in shards for document in shard}
        self.versions = {
            (doc_id, version["lang"]): version
            for doc_id, document in self.documents.items()
            for version in document["versions"]
        }
        self.differences = [d for version in self.versions.values() for d in version["differences"]]

    def listed(self, name):
        return [(entry["doc_id"], entry["lang"]) for entry in self.chunks[f"lists/{name}"]]
