"""Profiles a live torch module."""

import contextlib
import hashlib
import inspect
import itertools
import random
from collections.abc import Callable, Iterator
from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import NDArray

from . import _core
from ._progress import Bar
from ._results import AnyPath, Profile, encoded
from ._watching import Attention, Watcher

_PRECISIONS = {torch.bfloat16: "bf16", torch.float16: "fp16"}


@contextlib.contextmanager
def _undisturbed(module: torch.nn.Module) -> Iterator[None]:
    modes = [(part, part.training) for part in module.modules()]
    states = random.getstate(), np.random.get_state()
    gpus = {one.device.index for one in module.parameters() if one.is_cuda}
    try:
        with torch.random.fork_rng(sorted(gpus)), torch.no_grad(), torch.compiler.set_stance("force_eager"):
            for part, _ in modes:
                part.training = False
            yield
    finally:
        for part, training in modes:
            part.training = training
        random.setstate(states[0])
        np.random.set_state(states[1])


def _fingerprint(module: torch.nn.Module) -> str:
    """From the sum of each row's bits, so that the weights need not leave their device."""
    digest = hashlib.blake2b(digest_size=16)
    for name, tensor in module.named_parameters():
        digest.update(f"{name} {tuple(tensor.shape)} {tensor.dtype}".encode())
        local = tensor.detach()
        local = local.to_local() if hasattr(local, "to_local") else local
        if local.numel() and not local.is_meta:
            kind = {1: torch.int8, 2: torch.int16, 4: torch.int32}.get(local.element_size(), torch.int64)
            rows = local.view(kind).reshape(len(local) if local.dim() else 1, -1)
            digest.update(rows.sum(1, dtype=kind).cpu().numpy().tobytes())
    return digest.hexdigest()


def _description(module: torch.nn.Module) -> dict[str, object]:
    config = getattr(module, "config", None)
    text = config.get_text_config() if config is not None and hasattr(config, "get_text_config") else None
    tables = [part.num_embeddings for part in module.modules() if isinstance(part, torch.nn.Embedding)]
    special = [getattr(text, f"{kind}_token_id", None) for kind in ("bos", "eos", "pad")]
    kinds = [one.dtype for one in module.parameters() if one.is_floating_point()]
    return {
        "name": getattr(config, "name_or_path", "").rstrip("/").split("/")[-1] or type(module).__name__,
        "fingerprint": _fingerprint(module),
        "type": getattr(config, "model_type", "") or type(module).__name__,
        "config": config.to_json_string() if config is not None and text is not None else "",
        "precision": _PRECISIONS.get(kinds[0], "fp32") if kinds else "fp32",
        "parameters": sum(one.numel() for one in module.parameters() if one.dim() > 1),
        # Of several tables, only their names would tell the tokens' from the positions'.
        "vocabulary": getattr(text, "vocab_size", None) or (tables[0] if len(tables) == 1 else 0),
        "special_ids": [int(one) for ids in special if ids is not None for one in np.ravel(ids) if one >= 0],
    }


def _token_ids(input_ids: Any) -> torch.Tensor:
    if hasattr(input_ids, "keys"):
        mask = input_ids.get("attention_mask")
        if mask is not None and not torch.as_tensor(mask).all():
            raise _core.Error(
                "input_ids has padding, by its attention_mask. Cut the sequences to one length."
            )
        input_ids = input_ids["input_ids"]
    ids = torch.as_tensor(input_ids)
    if ids.is_floating_point() or ids.dim() not in (1, 2) or not ids.numel():
        raise _core.Error(
            f"input_ids must be whole numbers, [sequence, token], and not {ids.dtype} {tuple(ids.shape)}."
        )
    return ids.reshape(-1, ids.shape[-1]).long()


def _floats(tensor: torch.Tensor | None, rows: int) -> NDArray[np.float32]:
    if tensor is None:
        return np.empty((0, 0), np.float32)
    return tensor.detach().to("cpu", torch.float32).expand(rows, -1).contiguous().numpy()


class _Measurement:
    def __init__(self, run: _core.LiveRun) -> None:
        self.run = run
        self.sequences = 0

    def watch(self, forward: Callable[[torch.Tensor], Any], ids: torch.Tensor) -> Any:
        watcher = Watcher(len(ids), ids.shape[1], self._take)
        with watcher.watching():
            output = forward(ids)
        for _ in ids:
            self.run.end_sequence(self.sequences, watcher.layers)
            self.sequences += 1
        return output

    def _take(self, place: int, attention: Attention) -> None:
        sight = attention.sight
        batch, heads, length, _ = attention.query.shape
        for index in range(batch):
            queries, keys, values = (
                None if one is None else one[index].transpose(0, 1).reshape(length, -1)
                for one in (attention.query, attention.key, attention.value)
            )
            self.run.attend(
                self.sequences + index,
                place,
                _floats(queries, length),
                _floats(keys, length),
                _floats(values, length),
                _floats(None if attention.output is None else attention.output[index].flatten(1), length),
                heads,
                attention.scale,
                attention.softcap,
                sight.encoder,
                sight.window,
                sight.chunked,
                _floats(sight.key_bias, heads),
                _floats(sight.offset_bias, heads),
                _floats(None if attention.sinks is None else attention.sinks.reshape(-1, 1), heads),
            )


def _caller(module: torch.nn.Module, positions: torch.Tensor | None) -> Callable[[torch.Tensor], Any]:
    """A model of transformers is spared its cache, and the logits that nothing reads."""
    if not hasattr(getattr(module, "config", None), "get_text_config"):
        return module
    base = module.get_base_model() if hasattr(module, "get_base_model") else module  # type: ignore[operator]
    taken = inspect.signature(base.forward).parameters
    options = {"use_cache": False, "logits_to_keep": 1 if positions is None else positions}
    return lambda ids: module(
        input_ids=ids, **{name: value for name, value in options.items() if name in taken}
    )


def _logits_in(output: Any, module: torch.nn.Module) -> torch.Tensor | None:
    """A bare tensor may as well be hidden states, unless it is as wide as a table is long."""
    if hasattr(output, "keys"):
        output = output.get("logits")
    elif isinstance(output, tuple | list) and output:
        output = output[0]
    tables = [part for part in module.modules() if isinstance(part, torch.nn.Embedding)]
    if not isinstance(output, torch.Tensor) or output.dim() != 3:
        return None
    width = output.shape[2]
    return output[0] if any(one.num_embeddings == width != one.embedding_dim for one in tables) else None


def measure(
    module: torch.nn.Module,
    input_ids: Any,
    *,
    forward: Callable[[torch.Tensor], Any] | None = None,
    name: str | None = None,
    tokenizer: AnyPath | None = None,
    sinks: Literal["all", "first"] = "all",
    roles: bool = True,
) -> Profile:
    """Profiles a module on `input_ids`, [sequence, token], and leaves the module as it was.

    forward: runs a batch of ids, if `module(ids)` does not.
    tokenizer: an id or a folder, which gives the heads' examples their text.
    roles: also run a few short sequences of repeated random tokens, for the induction score.
    """
    device = next(itertools.chain(module.parameters(), module.buffers(), [torch.empty(0)])).device
    ids = _token_ids(input_ids)
    module = getattr(module, "_orig_mod", module)
    description = _description(module) | {
        "tokenizer": getattr(tokenizer, "name_or_path", tokenizer),
        "sinks": sinks,
    }
    if name is not None:
        description["name"] = name
    length = ids.shape[1]
    run = _core.LiveRun(encoded(description), ids.flatten().tolist(), length)
    measurement, bar = _Measurement(run), Bar()
    ids = ids.to("cpu" if device.type == "meta" else device)
    positions = torch.tensor(_core.loss_positions(length), device=ids.device)
    loss, tokens = 0.0, 0
    with _undisturbed(module), contextlib.closing(bar):
        logits = _logits_in(measurement.watch(forward or _caller(module, positions), ids[:1]), module)
        if logits is not None and len(logits) in (length, len(positions)) and logits.shape[1] > ids.max():
            logits = logits[positions.to(logits.device)] if len(logits) == length else logits
            loss = float(
                torch.nn.functional.cross_entropy(logits.float(), ids[0, positions + 1].to(logits.device))
            )
            tokens = len(positions) if np.isfinite(loss) else 0
        del logits
        for done in range(1, len(ids)):
            bar.show(f"Sequence {done + 1} of {len(ids)}", done / len(ids))
            measurement.watch(forward or _caller(module, None), ids[done : done + 1])
        repeats, repeat_length = run.repeats() if roles else ([], 0)
        if repeats:
            batch = torch.tensor(repeats, device=ids.device).view(-1, repeat_length)
            try:
                measurement.watch(forward or _caller(module, None), batch)
            except Exception as failure:
                failure.add_note(
                    f"That was on {tuple(batch.shape)} tokens, for the roles. roles=False does without."
                )
                raise
    return Profile(run.finish(loss, tokens))
