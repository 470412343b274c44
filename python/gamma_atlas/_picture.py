"""The field for a notebook. The window's figures need Qt's drawing, which would not fit in a wheel."""

import math
from typing import Any

import numpy as np

# The window's light scale, which turns at γ = 1.
_COLOURS = (0x14457F, 0x2B72B4, 0x6BA8D3, 0xB9D7EA, 0xF4F1EC, 0xF8CDAE, 0xEC9467, 0xCC5236, 0x8F1D21)
_GAMMAS = (0, 0.25, 0.5, 0.75, 1, 1.5, 2, 2.5, 3)
_MARGIN = 44


def _colour(gamma: float) -> str:
    if math.isnan(gamma):
        return "#bbbbbb"
    channels = ([colour >> shift & 255 for colour in _COLOURS] for shift in (16, 8, 0))
    return "#" + "".join(f"{round(np.interp(gamma, _GAMMAS, channel)):02x}" for channel in channels)


def _text(x: float, y: float, text: object, anchor: str = "middle") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}" fill="currentColor">{text}</text>'


def field_svg(heads: list[dict[str, Any]], shown: list[tuple[float, bool]], per_layer: int) -> str:
    layers = len(shown) // per_layer
    size = max(6, min(26, 620 // max(layers, per_layer)))
    right, bottom = _MARGIN + per_layer * size, _MARGIN + layers * size
    parts = [_text((_MARGIN + right) / 2, 16, "Head"), _text(0, _MARGIN - 8, "Layer", "start")]
    step = math.ceil(20 / size)
    parts += [_text(_MARGIN + (head + 0.5) * size, _MARGIN - 8, head) for head in range(0, per_layer, step)]
    parts += [
        _text(_MARGIN - 8, _MARGIN + (layer + 0.5) * size + 4, layer, "end")
        for layer in range(0, layers, step)
    ]
    for head in heads:
        gamma, poor = shown[head["layer"] * per_layer + head["head"]]
        x, y = _MARGIN + head["head"] * size, _MARGIN + head["layer"] * size
        value = "none" if head["gamma"] is None else f"{head['gamma']:.2f}"
        parts.append(
            f'<rect x="{x}" y="{y}" width="{size - 1}" height="{size - 1}" fill="{_colour(gamma)}">'
            f"<title>L{head['layer']}H{head['head']}: γ {value} {head['role'] or ''}</title></rect>"
        )
        if poor:
            parts.append(f'<path d="M{x} {y + size - 1}l{size - 1} {1 - size}" stroke="#777"/>')
    legend = ((3, "3: stays near"), (2, "2"), (1, "γ = 1"), (0.5, "0.5"), (0, "0: looks far"))
    for row, (gamma, label) in enumerate(legend):
        y = _MARGIN + 18 * row
        parts.append(f'<rect x="{right + 16}" y="{y}" width="14" height="14" fill="{_colour(gamma)}"/>')
        parts.append(_text(right + 36, y + 11, label, "start"))
    parts.append(f'<path d="M{right + 16} {_MARGIN + 112}l14 -14" stroke="#777"/>')
    parts.append(_text(right + 36, _MARGIN + 109, "poor fit", "start"))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{right + 130}" '
        f'height="{max(bottom, _MARGIN + 116) + 4}" '
        f'font-family="sans-serif" font-size="11">{"".join(parts)}</svg>'
    )
