"""Texts cut into chunks of a sentence or so, and the chunks' vectors, cached by content."""

import re
import time
import uuid
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from cached_encoder import MODEL

# A chunk ends at the first sentence end after 60 characters, or with its line. So an edit changes
# few chunks, and a planted corpus is nearly all in the cache.
CHUNK = re.compile(r"\S.{59,399}?(?:[.!?](?=\s)|[。！？])|\S.{0,399}(?=\s|$)|\S.{0,399}")

Encode = Callable[[list[str]], np.ndarray]


def chunks(text: str) -> list[str]:
    return CHUNK.findall(text)


def load_model(bfloat16: bool) -> Encode:
    """The model on one thread. Only this function needs torch."""
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(1)
    model = SentenceTransformer(MODEL, device="cpu")
    model.max_seq_length = 512  # The default of 128 would cut long Japanese chunks short.
    model.to(torch.bfloat16 if bfloat16 else torch.float32)

    def encode(texts: list[str]) -> np.ndarray:
        # Batches of equal token counts waste no time on padding.
        order = np.argsort([len(ids) for ids in model.tokenizer(texts)["input_ids"]])
        batches = np.array_split(order, len(order) // 32 + 1)
        vectors = [model.encode([texts[i] for i in batch], batch_size=32) for batch in batches]
        return np.concatenate(vectors)[np.argsort(order)]

    return encode


def embed(texts: Iterable[str], cache: Path, load: Callable[[], Encode]) -> pd.DataFrame:
    """Each distinct chunk's `vector` and the CPU `seconds` that it took when it was encoded."""
    cache.mkdir(parents=True, exist_ok=True)
    wanted = {chunk for text in texts for chunk in chunks(text)}
    stored = [pd.read_parquet(file) for file in sorted(cache.glob("*.parquet"))]
    missing = sorted(wanted.difference(*(table.index for table in stored)))
    for start in range(0, len(missing), 2000):
        batch, encode = missing[start : start + 2000], load()
        began = time.process_time()
        vectors = encode(batch).astype(np.float32)
        sizes = np.array([len(chunk) for chunk in batch])
        seconds = (time.process_time() - began) * sizes / sizes.sum()
        stored.append(pd.DataFrame({"vector": list(vectors), "seconds": seconds}, index=batch))
        stored[-1].to_parquet(cache / f"{uuid.uuid4().hex}.parquet")
    return pd.concat(stored).loc[sorted(wanted)]
