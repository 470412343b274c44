"""Reads a mask, or a bias, as one of the forms that the kernel has."""

import dataclasses

import torch

from ._core import Error

# What models add to hide a key starts at -10,000.
_HIDDEN = -9_000.0


@dataclasses.dataclass(frozen=True)
class Sight:
    """Which keys a query sees, and what their scores gain."""

    encoder: bool = False
    window: int = 0
    chunked: bool = False
    key_bias: torch.Tensor | None = None  # [head, key]
    offset_bias: torch.Tensor | None = None  # [head, n - 1 + key - query]

    def visible(self, queries: torch.Tensor, length: int) -> torch.Tensor:
        keys, queries = torch.arange(length, device=queries.device), queries[:, None]
        reach = self.window or length
        first = queries - queries % reach if self.chunked else queries - reach + 1
        return (keys >= first) & (keys < queries + (reach if self.encoder else 1))

    def bias(self, queries: torch.Tensor, length: int) -> torch.Tensor | float:
        if self.offset_bias is not None:
            return self.offset_bias[
                :, length - 1 + torch.arange(length, device=queries.device) - queries[:, None]
            ]
        return 0.0 if self.key_bias is None else self.key_bias[:, None]


def _blocks(length: int, device: torch.device) -> tuple[torch.Tensor, ...]:
    return torch.arange(length, device=device).tensor_split((length + 255) // 256)


def sight_of(mask: torch.Tensor, causal: bool, length: int) -> Sight:
    """`mask` is [1 or head, n, n]: true where a key is seen, or what is added to its score."""
    positions = torch.arange(length, device=mask.device)

    def seen(queries: torch.Tensor) -> torch.Tensor:
        rows = mask[:, queries] if mask.dtype == torch.bool else mask[:, queries] > _HIDDEN
        return rows & (positions <= queries[:, None]) if causal else rows

    encoder = bool(seen(positions[:1])[..., 1:].any())
    first_key = (mask[0, :, 0] if mask.dtype == torch.bool else mask[0, :, 0] > _HIDDEN).sum()
    window = int(first_key) % length
    for sight in (Sight(encoder, window), Sight(False, window, chunked=window > 0)):
        if all((seen(rows) == sight.visible(rows, length)).all() for rows in _blocks(length, mask.device)):
            return sight if mask.dtype == torch.bool else _with_bias(sight, mask)
    raise Error(
        "the attention mask is not causal, full, a sliding window or chunks, alike for all heads. "
        "Padding, packed documents and a prefix that sees ahead cannot be measured."
    )


def _with_bias(sight: Sight, mask: torch.Tensor) -> Sight:
    """A constant along a row changes no weight, so each row is taken against its own key."""
    length = mask.shape[-1]
    own = mask.diagonal(dim1=1, dim2=2).float()
    by_offset = torch.cat([(mask[:, :, 0] - own).flip(1), (mask[:, 0] - own[:, :1])[:, 1:]], 1)
    by_offset = by_offset.where(by_offset > _HIDDEN, 0)

    def explains(candidate: Sight) -> bool:
        for rows in _blocks(length, mask.device):
            rest = mask[:, rows].float() - candidate.bias(rows, length)
            rest = rest - rest.gather(2, rows[None, :, None].expand(len(rest), -1, 1))
            slack = 1e-5 + 1e-6 * mask[:, rows].float().abs()
            if (~(rest.abs() <= slack) & sight.visible(rows, length)).any():
                return False
        return True

    for candidate in (
        sight,
        dataclasses.replace(sight, key_bias=own),
        dataclasses.replace(sight, offset_bias=by_offset),
    ):
        if explains(candidate):
            return candidate
    raise Error("the attention bias depends on more than the head and either the key or the distance.")
