"""Runs a model of transformers with a window for each head, or without some heads."""

from contextlib import ExitStack

import torch


def attentions(model):
    if model.config.model_type == "gpt2":
        return [(layer.attn, layer.attn.c_proj) for layer in model.transformer.h]
    return [(layer.self_attn, layer.self_attn.o_proj) for layer in model.model.layers]


def loss_under(model, ids, windows, sink, block=1):
    """`windows` is by layer and key-value head. They are counted in whole blocks, from the query's own."""
    keys = torch.arange(ids.shape[1])
    distance = keys[:, None] - keys
    with ExitStack() as hooks:
        for (attention, _), own in zip(attentions(model), windows, strict=True):
            widths = torch.tensor(own).repeat_interleave(model.config.num_attention_heads // len(own))
            near = keys[:, None] // block - keys // block < widths[:, None, None] // block
            seen = (distance >= 0) & (near | (keys < sink))
            mask = {"attention_mask": torch.where(seen, 0.0, -1e30)[None]}
            hooks.enter_context(
                attention.register_forward_pre_hook(
                    lambda _, args, kwargs, mask=mask: (args, kwargs | mask), with_kwargs=True
                )
            )
        return model(ids, labels=ids).loss.item()


def loss_without(model, ids, heads, by_mean):
    """A mean is that of the whole model, over all tokens."""
    size = model.config.hidden_size // model.config.num_attention_heads
    projections = [projection for _, projection in attentions(model)]
    means = {}
    with ExitStack() as hooks:
        for projection in projections:
            hooks.enter_context(
                projection.register_forward_pre_hook(
                    lambda own, args: means.update({own: args[0].mean((0, 1))})
                )
            )
        model(ids)

    def replace(own, args):
        outputs = args[0].clone()
        for layer, head in heads:
            part = slice(head * size, (head + 1) * size)
            if own is projections[layer]:
                outputs[..., part] = means[own][part] if by_mean else 0
        return outputs

    with ExitStack() as hooks:
        for projection in projections:
            hooks.enter_context(projection.register_forward_pre_hook(replace))
        return model(ids, labels=ids).loss.item()
