"""Runs a cache plan in transformers."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface, DynamicCache
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from ._core import Error
from ._results import AnyPath, Result

_BLOCK = 256  # queries at a time
_MOA_STEP = 64


@dataclasses.dataclass
class _Group:
    """A layer's key-value heads that have one window, and the tokens that they still hold."""

    heads: list[int]
    window: int | None
    keys: torch.Tensor | None = None
    values: torch.Tensor | None = None
    positions: torch.Tensor | None = None


class _PlannedLayer(DynamicLayer):  # type: ignore[misc]
    """Its heads hold different tokens, so update() only passes the new ones on, and attend() keeps them."""

    is_croppable = False
    in_force = True

    def __init__(self, windows: list[int | None], sink: int, step: int, own_window: int | None) -> None:
        super().__init__()
        self.windows, self.sink, self.step, self.own_window = windows, sink, step, own_window
        self.reset()

    def reset(self) -> None:
        self.groups = [
            _Group([head for head, own in enumerate(self.windows) if own == window], window)
            for window in dict.fromkeys(self.windows)
        ]
        self.seen = self.attended = 0

    def update(
        self, key_states: torch.Tensor, value_states: torch.Tensor, *_: Any, **__: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        if not self.in_force:
            raise Error("a planned cache works only inside planned().")
        self.seen += key_states.shape[2]
        return key_states, value_states

    def get_seq_length(self) -> int:
        return self.seen

    def crop(self, *_: Any, **__: Any) -> None:
        raise Error("a planned cache cannot take tokens back, as assisted generation needs it to.")

    def _change(self, change: Callable[[torch.Tensor], torch.Tensor]) -> None:
        for group in self.groups:
            if group.keys is not None and group.values is not None:
                group.keys, group.values = change(group.keys), change(group.values)

    def batch_select_indices(self, indices: torch.Tensor) -> None:
        self._change(lambda held: held[indices.to(held.device)])

    reorder_cache = batch_select_indices

    def batch_repeat_interleave(self, repeats: int) -> None:
        self._change(lambda held: held.repeat_interleave(repeats, 0))

    def _sees(self, group: _Group, queries: torch.Tensor, keys: torch.Tensor, step: int) -> torch.Tensor:
        behind = queries[:, None] - keys
        seen = behind >= 0
        if group.window is not None:
            seen &= (behind < group.window - (step - 1 - queries[:, None] % step)) | (keys < self.sink)
        return seen if self.own_window is None else seen & (behind < self.own_window)

    def attend(
        self, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float | None
    ) -> torch.Tensor:
        batch, heads, count, _ = query.shape
        if self.attended + count != self.seen:
            raise Error("under planned(), pass its cache to the model as past_key_values.")
        if key.shape[1] != len(self.windows):
            raise Error(
                f"the plan has {len(self.windows)} key-value heads in a layer, and the model {key.shape[1]}."
            )
        new = torch.arange(self.attended, self.seen, device=query.device)
        grouped = query.reshape(batch, key.shape[1], -1, count, query.shape[3])
        output = query.new_empty((*grouped.shape[:4], value.shape[3]))
        for group in self.groups:
            keys, values, positions = key[:, group.heads], value[:, group.heads], new
            if group.keys is not None and group.values is not None and group.positions is not None:
                keys, values = torch.cat([group.keys, keys], 2), torch.cat([group.values, values], 2)
                positions = torch.cat([group.positions, new])
            for first in range(0, count, _BLOCK):
                block = slice(first, first + _BLOCK)
                seen = self._sees(group, new[block], positions, self.step)
                used = seen.any(0) if count > 1 else slice(None)
                output[:, group.heads, :, block] = torch.nn.functional.scaled_dot_product_attention(
                    grouped[:, group.heads, :, block].flatten(1, 2),
                    keys[:, :, used],
                    values[:, :, used],
                    seen[:, used],
                    scale=scale,
                    enable_gqa=True,
                ).reshape(batch, len(group.heads), grouped.shape[2], -1, value.shape[3])
            if group.window is not None or self.own_window is not None:
                kept = self._sees(group, new[-1:] + 1, positions, 1)[0]
                keys, values, positions = keys[:, :, kept], values[:, :, kept], positions[kept]
            group.keys, group.values, group.positions = keys, values, positions
        self.attended = self.seen
        return output.view(batch, heads, count, -1).transpose(1, 2).contiguous()


class PlannedCache(DynamicCache):  # type: ignore[misc]
    @property
    def nbytes(self) -> int:
        """Of the keys and values that it holds."""
        groups = [
            group for layer in self.layers if isinstance(layer, _PlannedLayer) for group in layer.groups
        ]
        held = [one for group in groups for one in (group.keys, group.values) if one is not None]
        return sum(one.untyped_storage().nbytes() for one in held)


def _cache_for(config: Any, plan: Result) -> PlannedCache:
    cache = PlannedCache(config=config)
    if len(plan["windows"]) != config.num_hidden_layers:
        raise Error(f"the plan has {len(plan['windows'])} layers, and the model {config.num_hidden_layers}.")
    if getattr(config, "attention_chunk_size", None) or len(cache.layers) != config.num_hidden_layers:
        raise Error("planned() cannot run chunked attention, or layers that share a cache.")
    step = _MOA_STEP if plan["export"] == "moa" else 1
    for index, windows in enumerate(plan["windows"]):
        layer = cache.layers[index]
        if windows and type(layer) not in (DynamicLayer, DynamicSlidingWindowLayer):
            raise Error(f"planned() cannot stand in for a {type(layer).__name__}.")
        if windows:
            limited = [None if window >= plan["length"] else window for window in windows]
            cache.layers[index] = _PlannedLayer(
                limited, plan["sink"], step, getattr(layer, "sliding_window", None)
            )
    return cache


def _no_mask(attention_mask: torch.Tensor | None = None, **_: Any) -> None:
    if attention_mask is not None and not attention_mask.all():
        raise Error(
            "planned() takes no padding, which would stand where the sinks are. Run such prompts apart."
        )


@contextlib.contextmanager
def planned(model: Any, plan: AnyPath | Result) -> Iterator[PlannedCache]:
    """Makes a model of transformers follow a plan, and gives the cache to pass as `past_key_values`.

    A cache serves one prompt and what follows it. Its reset() starts another.
    """
    plan = plan if isinstance(plan, Result) else Result.load(plan)
    if plan["experiment"] != "plan":
        raise Error(f"plan is a result of {plan['experiment']}, and not of plan().")
    config = model.config.get_text_config(decoder=True)
    cache = _cache_for(config, plan)

    def attention(
        module: Any, query: Any, key: Any, value: Any, attention_mask: Any = None, **kwargs: Any
    ) -> tuple[torch.Tensor, None]:
        for name, given in (kwargs | {"attention_mask": attention_mask}).items():
            if name in ("softcap", "s_aux", "position_bias", "attention_mask") and given is not None:
                raise Error(f"planned() cannot run attention that is given {name}.")
        layer = cache.layers[module.layer_idx]
        if not isinstance(layer, _PlannedLayer):
            raise Error(f"the plan has no windows for layer {module.layer_idx}.")
        return layer.attend(query, key, value, kwargs.get("scaling")), None

    if not model._can_set_attn_implementation():
        raise Error(f"{type(model).__name__} does not use transformers' attention interface.")
    name, before = f"gamma_atlas_{id(cache)}", config._attn_implementation
    AttentionInterface.register(name, attention)
    AttentionMaskInterface.register(name, _no_mask)
    config._attn_implementation = name
    try:
        yield cache
    finally:
        config._attn_implementation = before
        for layer in cache.layers:
            layer.in_force = False
        del AttentionInterface._global_mapping[name], AttentionMaskInterface._global_mapping[name]
