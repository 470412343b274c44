"""Quantised safetensors. The answers are those of transformers on the weights that each decodes to.

bitsandbytes and compressed-tensors pack and decode their own formats. transformers decodes FP8 and MXFP4, and
compressed-tensors unpacks AWQ. GPTQ's libraries need a compiler to install, so its packing is written
out here from their description of it, and its expected weights never go through the packing.
"""

import json

import bitsandbytes.functional as bnb
import numpy as np
import torch
from compressed_tensors.compressors import BaseCompressor
from compressed_tensors.compressors.pack_quantized.helpers import pack_to_int32
from compressed_tensors.entrypoints.convert.converters.autoawq import AutoAWQConverter
from compressed_tensors.quantization import dequantize, preset_name_to_scheme
from compressed_tensors.quantization.utils import calculate_qparams, generate_gparam
from family_cases import BARE
from random_models import random_model, write_expected
from safetensors.torch import save_file
from transformers.integrations.finegrained_fp8 import Fp8Dequantize
from transformers.integrations.mxfp4 import convert_moe_packed_tensors
from transformers.pytorch_utils import Conv1D

SIZES = {"num_hidden_layers": 2, "num_attention_heads": 4, "hidden_size": 64, "intermediate_size": 96}
LLAMA = {"model_type": "llama", "num_key_value_heads": 2} | SIZES
GPT2 = {"model_type": "gpt2"} | BARE["gpt2"]
GROUP = 32


def packed_bits(codes, bits):
    """Each row as a stream of bits, lowest first, in 32-bit words."""
    stream = (codes.numpy()[..., None] >> np.arange(bits) & 1).astype(np.uint8).reshape(len(codes), -1)
    return torch.from_numpy(np.packbits(stream, 1, bitorder="little").view("<i4"))


def integer_grid(weight, bits):
    """Random codes [outputs, inputs], with zeros and scales [groups, outputs]."""
    groups = (weight.shape[1] // GROUP, weight.shape[0])
    scales = ((torch.rand(groups) + 0.5) * 0.3 / 2**bits).half()
    return torch.randint(0, 2**bits, weight.shape), torch.randint(0, 2**bits, groups), scales


def gptq(bits, ordered=False, second=False):
    def pack(weight):
        codes, zeros, scales = integer_grid(weight, bits)
        inputs = weight.shape[1]
        groups = (torch.randperm(inputs) if ordered else torch.arange(inputs)) // GROUP
        words = packed_bits(zeros if second or bits != 3 else (zeros - 1) % 8, bits)
        if not second and bits != 3:
            words = words - 0xFFFFFFFF // (2**bits - 1)
        tensors = {"qweight": packed_bits(codes, bits).T, "qzeros": words, "scales": scales}
        tensors |= {} if second else {"g_idx": groups.int(), "bias": torch.zeros(len(weight))}
        return tensors, (codes - zeros[groups].T) * scales[groups].T.float()

    settings = {"quant_method": "gptq", "bits": bits, "group_size": GROUP, "desc_act": ordered}
    return settings | {"checkpoint_format": "gptq_v2" if second else "gptq"}, pack


def awq():
    def pack(weight):
        codes, zeros, scales = integer_grid(weight, 4)
        words = packed_bits(codes.T, 4), packed_bits(zeros, 4)
        codes, zeros = AutoAWQConverter.reverse_awq_order(*AutoAWQConverter.unpack_awq(*words, 4), 4)
        steps = (codes & 15) - (zeros & 15).repeat_interleave(GROUP, 0)
        decoded = steps * scales.float().repeat_interleave(GROUP, 0)
        return {"qweight": words[0], "qzeros": words[1], "scales": scales}, decoded.T

    return {
        "quant_method": "awq",
        "bits": 4,
        "group_size": GROUP,
        "version": "GEMM",
        "zero_point": True,
    }, pack


def bitsandbytes4(kind, nested):
    def pack(weight):
        storage = torch.bfloat16 if nested else torch.uint8
        codes, state = bnb.quantize_4bit(
            weight, quant_type=kind, compress_statistics=nested, quant_storage=storage
        )
        tensors = {f"weight.{name}": tensor for name, tensor in state.as_dict(packed=True).items()}
        return tensors | {"weight": codes}, bnb.dequantize_4bit(codes, state)

    return {"quant_method": "bitsandbytes", "load_in_4bit": True, "bnb_4bit_quant_type": kind}, pack


def bitsandbytes8():
    def pack(weight):
        codes, scales, _ = bnb.int8_vectorwise_quant(weight.half())
        tensors = {"weight": codes, "SCB": scales, "weight_format": torch.tensor(0, dtype=torch.uint8)}
        return tensors, bnb.int8_vectorwise_dequant(codes, scales)

    return {"load_in_8bit": True, "load_in_4bit": False}, pack


def fp8(block):
    def pack(weight):
        codes = (weight * 500).to(torch.float8_e4m3fn)
        grid = [size // side for size, side in zip(weight.shape, block or weight.shape, strict=True)]
        scales = (torch.rand(grid) + 0.5) / 500
        named = (
            {"weight_scale_inv": scales}
            if block
            else {"weight_scale": scales[0, 0], "input_scale": torch.ones(())}
        )
        return named | {"weight": codes}, Fp8Dequantize(None)._dequantize_one(codes, scales, torch.float32)

    return {"quant_method": "fp8", "activation_scheme": "dynamic", "weight_block_size": block}, pack


def extremes(weight, scheme):
    """The least and the greatest weight of each group. A block at the edge is cut short."""
    if scheme.strategy == "tensor":
        return weight.min().reshape(1), weight.max().reshape(1)
    block = scheme.block_structure or (1, scheme.group_size or weight.shape[1])
    return (sign * torch.max_pool2d(sign * weight[None], block, ceil_mode=True)[0] for sign in (-1, 1))


def compressed(preset, kind, **changes):
    scheme = preset_name_to_scheme(preset, ["Linear"])
    scheme.weights = scheme.weights.model_copy(update=changes)
    compressor = BaseCompressor.get_value_from_registry(kind)

    def pack(weight):
        state = {"weight": weight}
        if scheme.weights.strategy == "tensor_group":
            state["weight_global_scale"] = generate_gparam(weight.min(), weight.max())
        shared = state.get("weight_global_scale")
        state["weight_scale"], zeros = calculate_qparams(
            *extremes(weight, scheme.weights), scheme.weights, shared
        )
        state = compressor.compress(state | {"weight_zero_point": zeros}, scheme)
        decoded = compressor.decompress(state, scheme)["weight"]
        if shared is not None:
            # The library rounds these to bf16. Its codes come back exactly with scales of one.
            plain = state | {"weight_scale": torch.ones(zeros.shape), "weight_global_scale": torch.ones(1)}
            codes = compressor.decompress(plain, scheme)["weight"].float()
            exact = dequantize(codes, state["weight_scale"].float(), args=scheme.weights, global_scale=shared)
            assert torch.allclose(exact, decoded.float(), rtol=0.02)
            decoded = exact
        return state, decoded

    groups = {"group_0": scheme.model_dump(mode="json")}
    return {"quant_method": "compressed-tensors", "format": kind, "config_groups": groups}, pack


def compressed_in_order_of_activation():
    settings, _ = compressed("W4A16", "pack-quantized", group_size=GROUP)

    def pack(weight):
        codes, _, scales = integer_grid(weight, 4)
        groups = torch.randperm(weight.shape[1]) // GROUP
        tensors = {"weight_packed": pack_to_int32((codes - 8).to(torch.int8), 4), "weight_scale": scales.T}
        tensors |= {"weight_shape": torch.tensor(weight.shape), "weight_g_idx": groups.int()}
        return tensors, (codes - 8) * scales[groups].T.float()

    return settings, pack


def cases():
    yield "gptq 4", LLAMA, gptq(4)
    yield "gptq 4 ordered", LLAMA, gptq(4, ordered=True)
    yield "gptq 4 second format", LLAMA, gptq(4, second=True)
    for bits in (2, 3, 8):
        yield f"gptq {bits}", LLAMA, gptq(bits)
    yield "gptq gpt2", GPT2, gptq(4, second=True)
    yield "awq", LLAMA, awq()
    yield "awq scaled activation", {"model_type": "gpt_neox"} | SIZES, awq()
    yield "bitsandbytes nf4 nested", LLAMA, bitsandbytes4("nf4", True)
    yield "bitsandbytes fp4", LLAMA, bitsandbytes4("fp4", False)
    yield "bitsandbytes gpt2", GPT2, bitsandbytes4("nf4", False)
    yield "bitsandbytes int8", LLAMA, bitsandbytes8()
    yield "fp8", LLAMA, fp8(None)
    yield "fp8 blocks", LLAMA, fp8([16, 32])
    yield "compressed int4", LLAMA, compressed("W4A16", "pack-quantized", group_size=GROUP)
    yield "compressed int4 zeros", LLAMA, compressed("W4A16_ASYM", "pack-quantized", group_size=GROUP)
    yield "compressed int4 ordered", LLAMA, compressed_in_order_of_activation()
    yield "compressed int3", LLAMA, compressed("W3A16", "pack-quantized", group_size=GROUP)
    yield "compressed int8", LLAMA, compressed("W8A8", "int-quantized")
    yield "compressed int8 zeros", LLAMA, compressed("W8A8", "int-quantized", symmetric=False)
    yield "compressed fp8", LLAMA, compressed("FP8", "float-quantized")
    yield "compressed fp8 blocks", LLAMA, compressed("FP8_BLOCK", "float-quantized", block_structure=[24, 40])
    yield "compressed nvfp4", LLAMA, compressed("NVFP4A16", "nvfp4-pack-quantized")
    yield "compressed mxfp4", LLAMA, compressed("MXFP4A16", "mxfp4-pack-quantized")
    yield "compressed mxfp8", LLAMA, compressed("MXFP8A16", "mxfp8-quantized")


def save(folder, model, settings, tensors):
    write_expected(folder, model)
    (folder / "config.json").write_text(
        json.dumps(model.config.to_dict() | {"quantization_config": settings})
    )
    save_file(
        {name: tensor.detach().contiguous().clone() for name, tensor in tensors.items()},
        folder / "model.safetensors",
    )


def write_case(folder, model, settings, pack):
    tensors = dict(model.named_parameters())
    for name, module in model.named_modules():
        if not isinstance(module, (torch.nn.Linear, Conv1D)) or module is model.get_output_embeddings():
            continue
        weight = module.weight.T if isinstance(module, Conv1D) else module.weight
        packed, decoded = pack(weight.contiguous())
        weight.copy_(decoded)
        del tensors[f"{name}.weight"]
        tensors |= {f"{name}.{part}": tensor for part, tensor in packed.items()}
        if name.endswith("dense_4h_to_h"):
            divisors = tensors[name.replace("dense_4h_to_h", "act.scales")] = (
                torch.rand(weight.shape[1]) + 0.5
            )
            module.register_forward_pre_hook(lambda _, inputs, divisors=divisors: inputs[0] / divisors)
    save(folder, model, settings, tensors)


def with_mxfp4(model):
    """Gives the experts new weights, and returns all tensors as they are stored.

    gpt-oss has its stacks the other way round once they are decoded.
    """
    family = model.config.model_type
    tensors = dict(model.named_parameters())
    for name in [name for name in tensors if ".experts." in name and not name.endswith("bias")]:
        stack = tensors.pop(name).mT if family == "gpt_oss" else tensors.pop(name)
        blocks = torch.randint(0, 256, (*stack.shape[:2], stack.shape[2] // 32, 16), dtype=torch.uint8)
        scales = torch.randint(120, 124, blocks.shape[:3], dtype=torch.uint8)
        stack.copy_(convert_moe_packed_tensors(blocks, scales, dtype=torch.float32).transpose(1, 2))
        tensors |= {f"{name}_blocks": blocks, f"{name}_scales": scales}
    return tensors


def write_mxfp4(folder, family):
    sizes = {"num_local_experts": 3, "num_experts_per_tok": 2, "intermediate_size": 64}
    model = random_model(LLAMA | sizes | {"model_type": family})
    save(folder, model, {"quant_method": "mxfp4"}, with_mxfp4(model))


def write_all(out):
    for name, settings, (quantisation, pack) in cases():
        write_case(out / name, random_model(settings), quantisation, pack)
    write_mxfp4(out / "mxfp4", "mixtral")
    write_mxfp4(out / "mxfp4 gpt_oss", "gpt_oss")
