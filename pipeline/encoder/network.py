"""A sentence encoder run by `transformers`. Only this folder imports PyTorch."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from itertools import groupby
from math import ceil
from typing import Any

import numpy as np
import torch
from cachetools import LRUCache
from safetensors import SafetensorError
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from polydrift.align.embeddings.encoder import Pieces, Vectors, unit
from polydrift.kernels.arrays import Ints
from polydrift.pipeline.encoder.quantised import quantise
from polydrift.storage.errors import InputError

# Sentence encoders are trained on 128 pieces, two of which mark the ends. Longer ones are cut up.
_WINDOW = 126
# A core multiplies matrices no faster from so many pieces on, and padding is wasted.
_BATCH_PIECES, _MOST_PADDING = 512, 32
# The share of the layers after which pieces are matched: 8 of 12. Later ones find fewer omissions.
_DEPTH = 2 / 3
# Recent texts' vectors are kept: a source recurs beside each translation, and in each revision.
_KEPT_BYTES = 256 << 20


class Network:
    """An `Encoder`, on one thread of the CPU."""

    def __init__(self, name: str, revision: str | None) -> None:
        torch.set_num_threads(1)
        logging.disable_progress_bar()
        logging.set_verbosity_error()
        # Neither the model's own code nor pickled weights are ever run.
        source = {"revision": revision, "trust_remote_code": False}
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name, **source).backend_tokenizer
            self._model, loading = AutoModel.from_pretrained(
                name,
                use_safetensors=True,
                use_kernels=False,
                dtype=torch.float32,
                output_loading_info=True,
                ignore_mismatched_sizes=True,
                **source,
            )
        except (OSError, ValueError, SafetensorError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise InputError(f"--encoder: cannot load {name}: {reason}") from error
        _require_all_weights(name, loading)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._ends: list[int] = self._tokenizer.encode("").ids
        self.table: Vectors = self._model.get_input_embeddings().weight.detach().numpy()
        if len(self._ends) != 2 or self._model.config.is_encoder_decoder:
            raise InputError(f"--encoder: {name} is no sentence encoder of the BERT family.")
        # Without its files, `transformers` makes a tokenizer that knows no word.
        if not len(self.table) / 2 < self._tokenizer.get_vocab_size() <= len(self.table):
            raise InputError(f"--encoder: {name} lacks the tokenizer that goes with its weights.")
        self._lower = _lower_layers(self._model)
        self._recent: LRUCache[bytes, Vectors] = LRUCache(_KEPT_BYTES, lambda own: own.nbytes)
        self._lock = threading.Lock()

    def pieces(self, text: str) -> Pieces:
        encoded = self._tokenizer.encode(text, add_special_tokens=False)
        starts, ends = np.array(encoded.offsets, np.int64).reshape(-1, 2).T
        return Pieces(np.array(encoded.ids, np.int64), starts, ends)

    def in_context(self, sentences: Sequence[Ints]) -> Vectors:
        windows = [
            ids[at : at + _WINDOW] for ids in sentences for at in range(0, len(ids), _WINDOW)
        ]
        read: dict[int, Vectors] = {}
        for batch in _batches([len(window) for window in windows]):
            read.update(
                zip(batch, self._read(self._model, [windows[n] for n in batch]), strict=True)
            )
        width = self._model.config.hidden_size
        return np.concatenate([np.empty((0, width), np.float32), *(read[n] for n in sorted(read))])

    def for_matching(self, texts: Sequence[Ints]) -> list[Vectors]:
        cuts = [np.array_split(ids, -(-len(ids) // _WINDOW)) if len(ids) else [] for ids in texts]
        windows = {window.tobytes(): window for own in cuts for window in own}
        with self._lock:
            read = {key: self._recent[key] for key in windows if key in self._recent}
            unread = sorted((own for key, own in windows.items() if key not in read), key=len)
            # Padding would change the last digits, so a batch has windows of just one length.
            for length, group in groupby(unread, len):
                alike, size = list(group), _BATCH_PIECES // length
                for batch in (alike[n : n + size] for n in range(0, len(alike), size)):
                    for window, own in zip(batch, self._read(self._lower, batch), strict=True):
                        key = window.tobytes()
                        read[key] = self._recent[key] = unit(own).astype(np.float16)
        none = np.empty((0, self._model.config.hidden_size), np.float16)
        return [np.concatenate([none, *(read[w.tobytes()] for w in own)]) for own in cuts]

    def _read(self, model: torch.nn.Module, windows: Sequence[Ints]) -> list[Vectors]:
        shape = len(windows), max(map(len, windows)) + 2
        ids, mask = np.full(shape, self._ends[1]), np.zeros(shape, np.int64)
        ids[:, 0] = self._ends[0]
        for row, window in enumerate(windows):
            ids[row, 1 : len(window) + 1], mask[row, : len(window) + 2] = window, 1
        with torch.inference_mode():
            output = model(torch.from_numpy(ids), attention_mask=torch.from_numpy(mask))
        states = output.last_hidden_state.numpy()
        return [states[row, 1 : len(window) + 1] for row, window in enumerate(windows)]


def _require_all_weights(name: str, loading: Mapping[str, Any]) -> None:
    """`transformers` fills in what is missing at random. The pooler alone is never used."""
    lacking = [*loading["missing_keys"], *(key for key, *_ in loading["mismatched_keys"])]
    if lacking := sorted(key for key in lacking if not key.startswith("pooler.")):
        raise InputError(
            f"--encoder: {len(lacking)} of the weights of {name} are missing or of another shape, "
            f"such as {lacking[0]}. Download it again, or name another model."
        )


def _lower_layers(model: torch.nn.Module) -> torch.nn.Module:
    """Return the model's first layers in 8 bits. It shares the table of pieces with the whole."""
    lower = deepcopy(model, {id(weight): weight for weight in model.parameters()})
    n_layers = lower.config.num_hidden_layers
    lists = (own for own in lower.modules() if isinstance(own, torch.nn.ModuleList))
    for layers in [own for own in lists if len(own) == n_layers]:
        del layers[ceil(n_layers * _DEPTH) :]
    quantise(lower)
    return lower


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Windows of like lengths."""
    batch: list[int] = []
    for n in sorted(range(len(lengths)), key=lengths.__getitem__):
        padding = sum(lengths[n] - lengths[earlier] for earlier in batch)
        if padding > _MOST_PADDING or len(batch) * lengths[n] > _BATCH_PIECES:
            yield batch
            batch = []
        batch.append(n)
    if batch:
        yield batch
