"""Sees the attention of a forward pass, and leaves its result as it is, but for rounding."""

import contextlib
import contextvars
import dataclasses
import inspect
import sys
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import torch
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from ._core import Error
from ._masks import Sight, sight_of

_SDPA = functional.scaled_dot_product_attention
_SDPA_ARGUMENTS = ("query", "key", "value", "attn_mask", "dropout_p", "is_causal", "scale", "enable_gqa")
_watcher: contextvars.ContextVar["Watcher | None"] = contextvars.ContextVar("watcher", default=None)


@dataclasses.dataclass
class Attention:
    """One layer's. Queries, keys and values are [batch, head, n, size].

    If it has a `value`, whoever takes it fills `output`, which is [batch, n, head, size].
    """

    query: torch.Tensor
    key: torch.Tensor
    scale: float
    sight: Sight
    softcap: float
    sinks: torch.Tensor | None
    value: torch.Tensor | None = None
    output: torch.Tensor | None = None

    def outputs(self, value: torch.Tensor, queries: torch.Tensor) -> torch.Tensor:
        """What those queries of the first sequence would get, as [query, head, size]."""
        heads, length = self.query.shape[1:3]
        key, value = (one[0].float().repeat_interleave(heads // one.shape[1], 0) for one in (self.key, value))
        scores = self.query[0][:, queries].float() @ key.mT * self.scale
        if self.softcap:
            scores = (scores / self.softcap).tanh() * self.softcap
        scores = (scores + self.sight.bias(queries, length)).where(
            self.sight.visible(queries, length), -torch.inf
        )
        if self.sinks is not None:
            scores = torch.cat([scores, self.sinks.float().view(-1, 1, 1).expand(-1, len(queries), 1)], 2)
        return (scores.softmax(2)[..., :length] @ value).transpose(0, 1)


def _suits_our_kernel(call: dict[str, Any]) -> bool:
    """Whether it can give this SDPA's output too, which spares torch the same scores and softmax."""
    query, key, value = call["query"], call["key"], call["value"]
    return (
        all(
            type(one) is torch.Tensor and one.is_cpu and one.dtype == torch.float32
            for one in (query, key, value)
        )
        and query.dim() == 4
        and key.shape == value.shape
        and call.get("attn_mask") is None
        and not torch.is_grad_enabled()
        and not torch.is_autocast_enabled("cpu")
    )


class Watcher(TorchFunctionMode):
    """Calls `take` with each layer's attention on `batch` sequences of `length` tokens."""

    def __init__(self, batch: int, length: int, take: Callable[[int, Attention], None]) -> None:
        super().__init__()
        self.batch, self.length, self.take = batch, length, take
        self.layers = 0
        self._handed: torch.Tensor | None = None
        self._last_mask: tuple[torch.Tensor, tuple[bool, int], Sight] | None = None

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            stack.callback(_watcher.reset, _watcher.set(self))
            models = sys.modules.get("transformers.modeling_utils")
            functions = getattr(models, "ALL_ATTENTION_FUNCTIONS", None)
            if find := getattr(functions, "get_interface", None):
                stack.enter_context(
                    mock.patch.object(functions, "get_interface", lambda *names: self._wrapped(find(*names)))
                )
            stack.enter_context(self)
            yield

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func is _SDPA:
            return self._sdpa(*args, **kwargs)
        if func is functional.multi_head_attention_forward:
            # A mode is off inside what it handles, and this takes another way if it is to return weights.
            call = inspect.signature(func).bind(*args, **kwargs).arguments
            with mock.patch.object(functional, "scaled_dot_product_attention", self._sdpa):
                result = func(**call | {"need_weights": False})
            return func(**call) if call.get("need_weights", True) else result
        if getattr(func, "__name__", "").startswith("flex_attention") and self._handed is None:
            raise Error(
                "flex_attention's masks and biases cannot be read. Call gamma_atlas.attend() before it."
            )
        return func(*args, **kwargs)

    def _sdpa(self, *args: Any, **kwargs: Any) -> torch.Tensor:
        call: dict[str, Any] = dict(zip(_SDPA_ARGUMENTS, args, strict=False)) | kwargs | {"dropout_p": 0.0}
        query = call["query"]
        if query is self._handed:
            return _SDPA(**call)
        output = self.see(
            query,
            call["key"],
            call.get("scale"),
            call.get("is_causal", False),
            call.get("attn_mask"),
            value=call["value"] if _suits_our_kernel(call) else None,
        ).output
        # torch lays its output out like the queries, which a later view() may rely on.
        return _SDPA(**call) if output is None else torch.empty_like(query).copy_(output.transpose(1, 2))

    def _wrapped(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """What ends in SDPA is seen there. Of any other, only the output tells whether we read it right."""

        def run(
            module: Any, query: Any, key: Any, value: Any, attention_mask: Any = None, **kwargs: Any
        ) -> Any:
            before = self.layers
            result = function(module, query, key, value, attention_mask, **kwargs)
            if self.layers > before or _watcher.get() is not self:
                return result
            mask, bias = attention_mask, kwargs.get("position_bias")
            if not isinstance(mask, torch.Tensor | None):
                raise Error(
                    'flex_attention\'s masks cannot be read. Load the model with attn_implementation="sdpa".'
                )
            causal = mask is None and kwargs.get("is_causal", getattr(module, "is_causal", False))
            window = (kwargs.get("sliding_window") or 0) if mask is None else 0
            if bias is not None:
                mask = (
                    bias
                    if mask is None
                    else bias.where(mask, -torch.inf)
                    if mask.dtype == torch.bool
                    else bias + mask
                )
            attention = self.see(
                query,
                key,
                kwargs.get("scaling"),
                bool(causal),
                mask,
                window,
                kwargs.get("softcap"),
                kwargs.get("s_aux"),
            )
            queries = torch.linspace(0, self.length - 1, 8, device=query.device).long()
            ours = attention.outputs(value, queries)
            theirs = result[0][0, queries].float().reshape(ours.shape)
            if (ours - theirs).norm() > (2e-3 if query.dtype == torch.float32 else 0.05) * theirs.norm():
                raise Error(
                    f"{function.__name__} does more to {type(module).__name__}'s scores than it is told."
                )
            return result

        return run

    def see(
        self,
        query: torch.Tensor,
        key: torch.Tensor,
        scale: float | None,
        causal: bool,
        mask: torch.Tensor | None,
        window: int = 0,
        softcap: float | None = None,
        sinks: torch.Tensor | None = None,
        value: torch.Tensor | None = None,
    ) -> Attention:
        if query.dim() == 3 and len(query) % self.batch == 0:
            query, key = (one.reshape(self.batch, -1, *one.shape[1:]) for one in (query, key))
        shapes = {(len(one), *one.shape[2:]) for one in (query, key)}
        if shapes != {(self.batch, self.length, query.shape[-1])} or query.shape[1] % key.shape[1]:
            raise Error(
                f"layer {self.layers} has queries {tuple(query.shape)} and keys {tuple(key.shape)}, "
                f"not [batch, head, {self.length} tokens, size]. "
                "Cross-attention and added tokens cannot be measured."
            )
        sight = (
            Sight(not causal, window)
            if mask is None
            else self._sight_of(mask, causal, window, query.shape[1])
        )
        if sinks is not None and (sight.encoder or sinks.numel() != query.shape[1]):
            raise Error("sinks must be one logit for each head of causal attention.")
        scale = query.shape[-1] ** -0.5 if scale is None else float(scale)
        if not scale > 0:
            raise Error(f"attention layer {self.layers} has a scale of {scale}, which is not above 0.")
        output = None if value is None else value.new_empty(query.transpose(1, 2).shape)
        attention = Attention(query, key, scale, sight, softcap or 0.0, sinks, value, output)
        self.take(self.layers, attention)
        self.layers += 1
        return attention

    def hand_over(self, query: torch.Tensor, *rest: Any) -> None:
        self.see(query, *rest)
        self._handed = query

    def _sight_of(self, mask: torch.Tensor, causal: bool, window: int, heads: int) -> Sight:
        if self._last_mask and self._last_mask[0] is mask and self._last_mask[1] == (causal, mask._version):
            return self._last_mask[2]
        if window or type(mask).__name__ == "CausalBias":
            raise Error("give attention either a window or a plain tensor as its mask.")
        whole = mask.reshape((1,) * (4 - mask.dim()) + mask.shape)
        if mask.dim() == 3 and len(mask) == self.batch * heads:
            whole = mask.reshape(self.batch, heads, *mask.shape[1:])
        if not (whole == whole[:1]).all():
            raise Error("the attention mask or bias differs between sequences of one length.")
        sight = sight_of(whole[0].expand(-1, self.length, self.length), causal, self.length)
        self._last_mask = mask, (causal, mask._version), sight
        return sight


def attend(
    query: torch.Tensor,
    key: torch.Tensor,
    *,
    causal: bool = True,
    scale: float | None = None,
    mask: torch.Tensor | None = None,
    window: int = 0,
    softcap: float | None = None,
    sinks: torch.Tensor | None = None,
) -> None:
    """Hands a layer's queries and keys to measure(), from a module that computes attention by itself.

    Both are [batch, head, token, size], after any rotation, and `key` may have fewer heads. `mask` is as for
    scaled_dot_product_attention. Outside measure() this does nothing.
    """
    if watcher := _watcher.get():
        watcher.hand_over(query, key, scale, causal, mask, window, softcap, sinks)
