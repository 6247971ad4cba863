"""A sentence encoder run by `transformers`. No other module imports PyTorch."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from safetensors import SafetensorError
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from polydrift.align.embeddings.encoder import Pieces, Vectors
from polydrift.kernels.arrays import Ints
from polydrift.storage.errors import InputError

# Sentence encoders are trained on 128 pieces, two of which mark the ends. Longer ones are cut up.
_WINDOW = 126
# A core multiplies matrices no faster from so many pieces on, and padding is wasted.
_BATCH_PIECES, _MOST_PADDING = 512, 32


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
            self._model = AutoModel.from_pretrained(
                name, use_safetensors=True, dtype=torch.float32, **source
            )
        except (OSError, ValueError, SafetensorError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise InputError(f"--encoder: cannot load {name}: {reason}") from error
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._ends: list[int] = self._tokenizer.encode("").ids
        self.table: Vectors = self._model.get_input_embeddings().weight.detach().numpy()
        if len(self._ends) != 2 or self._model.config.is_encoder_decoder:
            raise InputError(f"--encoder: {name} is no sentence encoder of the BERT family.")
        # Without its files, `transformers` makes a tokenizer that knows no word.
        if not len(self.table) / 2 < self._tokenizer.get_vocab_size() <= len(self.table):
            raise InputError(f"--encoder: {name} lacks the tokenizer that goes with its weights.")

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
            read.update(zip(batch, self._read([windows[n] for n in batch]), strict=True))
        width = self._model.config.hidden_size
        return np.concatenate([np.empty((0, width), np.float32), *(read[n] for n in sorted(read))])

    def _read(self, windows: Sequence[Ints]) -> list[Vectors]:
        shape = len(windows), max(map(len, windows)) + 2
        ids, mask = np.full(shape, self._ends[1]), np.zeros(shape, np.int64)
        ids[:, 0] = self._ends[0]
        for row, window in enumerate(windows):
            ids[row, 1 : len(window) + 1], mask[row, : len(window) + 2] = window, 1
        with torch.inference_mode():
            output = self._model(torch.from_numpy(ids), attention_mask=torch.from_numpy(mask))
        states = output.last_hidden_state.numpy()
        return [states[row, 1 : len(window) + 1] for row, window in enumerate(windows)]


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
