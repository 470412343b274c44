"""GGUF files: one small model of each family, every tensor type, an adapter, and each kind of tokenizer."""

import json

import numpy as np
import sentencepiece
import torch
from answers import write_tensors
from family_cases import BARE, GRANITE, LONGROPE, SHORT, VARIANTS, YARN, bare
from gguf_writing import add_byte_pairs, finish, write_gguf
from llama_source import conversion, gguf
from make_tiny import train_tokenizer
from random_models import LICENSE, random_model, write_expected
from sentencepiece.sentencepiece_model_pb2 import ModelProto
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

# What GGUF cannot hold is left at what llama.cpp takes it to be.
GEMMA = {"num_key_value_heads": 2, "head_dim": 24, "query_pre_attn_scalar": 24, "sliding_window": 40}
SCALED = {"rope_theta": 500.0, "max_position_embeddings": 256, "num_key_value_heads": 2}
WIDE_STATE = {"mamba_head_dim": 16}
SETTINGS = {
    "gpt_neox sequential": {"use_parallel_residual": False, "rotary_pct": 0.5},
    "falcon two norms": {"new_decoder_architecture": True, "num_kv_heads": 2},
    "llama": {"num_key_value_heads": 2, "head_dim": 24, "rope_theta": 500.0, "attention_bias": True},
    "llama linear": {"rope_scaling": {"rope_type": "linear", "factor": 3.0}, "tie_word_embeddings": True},
    "llama llama3": SCALED
    | {
        "rope_scaling": SHORT
        | {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
    },
    "qwen2 yarn": SCALED | {"rope_scaling": SHORT | {"rope_type": "yarn", "factor": 4.0}},
    "qwen3": {"head_dim": 24},
    "qwen3_moe": {"norm_topk_prob": True, "num_experts_per_tok": 3},
    "gemma": {"head_dim": 24},
    "gemma2": GEMMA | {"attn_logit_softcapping": 2.0, "final_logit_softcapping": 1.5},
    "gemma3_text": GEMMA
    | {"rope_local_base_freq": 50.0, "rope_scaling": {"rope_type": "linear", "factor": 4.0}},
    "olmo": {"clip_qkv": 0.8, "num_key_value_heads": 2},
    "phi3 longrope": SHORT | SCALED | {"partial_rotary_factor": 0.75, "rope_scaling": LONGROPE},
    "ministral3": VARIANTS["ministral3 tower"],
    "olmo3": {"sliding_window": 40, "rope_scaling": YARN},
    "granite": GRANITE,
    "cohere2": {"sliding_window": 40},
    "glm4": {"head_dim": 24},
    "gpt_oss": VARIANTS["gpt_oss window"] | {"rope_scaling": YARN | {"truncate": False}},
    "deepseek_v3": VARIANTS["deepseek_v3 yarn"] | {"attention_bias": False, "rms_norm_eps": 1e-6},
    "llama4_text": {"head_dim": 24, "interleave_moe_layer_step": 2},
    "gemma4_text": VARIANTS["gemma4_text shared"] | {"num_kv_shared_layers": 4},
    "gemma4_text experts": VARIANTS["gemma4_text experts"] | {"num_hidden_layers": 3},
    "lfm2": VARIANTS["lfm2 hybrid"],
    "nemotron_h": VARIANTS["nemotron_h dense"] | WIDE_STATE | {"use_bias": False, "time_step_min": 0.001},
    "nemotron_h experts": VARIANTS["nemotron_h stacked"] | WIDE_STATE,
    "modernbert": {"local_attention": 40},
    "t5 gated": {"feed_forward_proj": "gated-gelu"},
    "qwen2 fused": {},
    "bert fused": {},
    "phi fused": {},
    "llama fused": {"num_key_value_heads": 2, "head_dim": 24},
    "qwen3_5_moe_text fused": {},
    "gemma3_text fused": GEMMA,
    "qwen3 attn_factor": VARIANTS["qwen3 attn_factor"],
    "llama4_text pattern": {"head_dim": 24, "no_rope_layers": [0, 1, 1, 0, 1]},
}
# The converter has no class for these.
UNCONVERTED = ("gptj", "opt", "bart", "ministral")
PUBLISHED = {
    "gpt2": {"n_ctx": 1024},
    "gpt_neox": {"rotary_pct": 0.25},
    "gpt_neox sequential": {"rotary_pct": 0.5},
    "cohere2": {"rotary_pct": 1.0},
    "falcon": {"num_kv_heads": 1},
    "t5": {"decoder_start_token_id": 0},
    "t5 gated": {"decoder_start_token_id": 0},
}
# It takes no head of these for filling in masks.
HEADLESS = ("roberta", "xlm-roberta", "modernbert")
TEXT = "The  licence's 12345 terms,\n\n(and conditions) for naïve copying: 世界 ½.\t<|endoftext|>End"


def family_settings():
    for name in sorted({*BARE, *SETTINGS} - {*UNCONVERTED}):
        yield name, bare(name.split()[0]) | SETTINGS.get(name, {})


def write_family(path, name, model, **options):
    if name.endswith("fused"):
        options |= {"fuse_qkv": True, "fuse_gate_up_exps": "moe" in name}
    write_gguf(
        path, model.base_model if name in HEADLESS else model, published=PUBLISHED.get(name), **options
    )


def write_families(out):
    for name, settings in family_settings():
        model = random_model(settings)
        write_expected(out / name, model)
        write_family(out / name / "model.gguf", name, model)
        if name == "mixtral":
            write_family(out / name / "split.gguf", name, model, split_max_tensors=12)


def write_adapter(folder):
    """With the merged model's answers. llama.cpp's converter reorders B's rows as it does W's."""
    model = random_model({"model_type": "llama"} | BARE["llama"] | SETTINGS["llama"])
    folder.mkdir()
    write_gguf(folder / "model.gguf", model)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, model.config.num_hidden_layers)
    writer = gguf.GGUFWriter(folder / "adapter.gguf", "llama")
    writer.add_type(gguf.GGUFType.ADAPTER)
    writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
    writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, 6)
    for name, weight in model.named_parameters():
        if name.endswith(("q_proj.weight", "k_proj.weight", "up_proj.weight", "embed_tokens.weight")):
            up, down = torch.randn(len(weight), 4) * 0.15, torch.randn(4, weight.shape[1]) * 0.15
            weight += 6 / 4 * up @ down
            if "q_proj" in name or "k_proj" in name:
                heads = len(up) // model.config.head_dim
                up = conversion.get_model_class("LlamaForCausalLM").permute(up, heads, heads)
            pair = (up, down.T) if "embed" in name else (down, up)
            for part, tensor in zip("ab", pair, strict=True):
                writer.add_tensor(
                    f"{names.get_name(name, ('.weight',))}.lora_{part}", tensor.contiguous().numpy()
                )
    finish(writer)
    write_expected(folder, model)


def by_the_spec(kind, blocks):
    """The `gguf` package decodes all the other types. These follow their structs in ggml-common.h."""
    if kind.name == "Q1_0":
        return blocks[:, :2].copy().view("<f2") * (
            np.unpackbits(blocks[:, 2:], 1, bitorder="little") * 2.0 - 1
        )
    if kind.name == "Q8_1":
        return np.float32(blocks[:, :2].copy().view("<f2")) * blocks[:, 4:].view("i1")
    return blocks[:, :4].copy().view("<f4") * blocks[:, 4:260].view("i1")


def write_types(out):
    """Random bytes are valid blocks. Those whose scale is not finite are drawn again."""
    random = np.random.default_rng(1)
    writer = gguf.GGUFWriter(out / "types.gguf", "llama")
    expected = {}
    for kind, (elements, size) in gguf.GGML_QUANT_SIZES.items():
        if kind > gguf.GGMLQuantizationType.Q1_0:  # newer than the llama.cpp that decodes ours
            continue
        if kind.name in ("F32", "F16", "F64", "I8", "I16", "I32", "I64"):
            values = random.uniform(-100, 100, (3, 8)).astype(f"<{kind.name[0].lower()}{size}")
            writer.add_tensor(kind.name, values)
        else:
            size = 36 if kind.name == "Q8_1" else size  # the package has the size of an older struct
            blocks = random.integers(0, 256, (200, size), np.uint8)
            with np.errstate(all="ignore"):
                own = kind.name in ("Q1_0", "Q8_1", "Q8_K")
                values = by_the_spec(kind, blocks) if own else gguf.dequantize(blocks, kind)
            sound = (np.abs(values) < 1e30).all(1)
            if kind.name == "NVFP4":
                sound &= (blocks[:, :4] < 0x7F).all(1)  # its scales are unsigned
            blocks, values = blocks[sound][:6].reshape(3, -1), values[sound][:6].reshape(3, -1)
            writer.add_tensor(kind.name, blocks.view("i1"), raw_shape=(3, 2 * elements), raw_dtype=kind)
        expected[kind.name] = torch.tensor(np.float32(values))
    finish(writer)
    write_tensors(out / "types.dat", expected)


def add_sentence_piece(writer, folder, kind):
    sentencepiece.SentencePieceTrainer.train(
        input=LICENSE,
        model_prefix=folder / kind,
        model_type=kind,
        vocab_size=600,
        byte_fallback=kind == "bpe",
        normalization_rule_name="identity" if kind == "bpe" else "nmt_nfkc",
        remove_extra_whitespaces=kind != "bpe",
        minloglevel=2,
    )
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(folder / f"{kind}.model"))
    stored = ModelProto.FromString(pieces.serialized_model_proto())
    writer.add_tokenizer_model("llama" if kind == "bpe" else "t5")
    writer.add_token_list([piece.piece for piece in stored.pieces])
    writer.add_token_scores([piece.score for piece in stored.pieces])
    writer.add_token_types([piece.type for piece in stored.pieces])
    writer.add_unk_token_id(pieces.unk_id())
    writer.add_add_space_prefix(True)
    writer.add_remove_extra_whitespaces(kind != "bpe")
    if kind != "bpe":
        writer.add_precompiled_charsmap(stored.normalizer_spec.precompiled_charsmap)
    return pieces.encode(TEXT)


def add_word_piece(writer):
    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    special = ["[UNK]", "[CLS]", "[SEP]"]
    tokenizer.train(
        [str(LICENSE)], trainers.WordPieceTrainer(vocab_size=600, special_tokens=special, show_progress=False)
    )
    tokens = [tokenizer.id_to_token(number) for number in range(tokenizer.get_vocab_size())]
    writer.add_tokenizer_model("bert")
    # GGUF marks the start of a word, where WordPiece marks its continuation.
    writer.add_token_list([t if t in special else t[2:] if t.startswith("##") else "▁" + t for t in tokens])
    writer.add_token_types([3 if token in special else 1 for token in tokens])
    writer.add_unk_token_id(0)
    writer.add_bos_token_id(1)
    writer.add_sep_token_id(2)
    return tokenizer.encode(TEXT).ids


def add_gemma_pairs(writer):
    """BPE on whole lines of text, with a token for each byte to fall back on."""
    tokenizer = Tokenizer(models.BPE(byte_fallback=True))
    tokenizer.normalizer = normalizers.Replace(" ", "▁")
    tokenizer.pre_tokenizer = pre_tokenizers.Split("\n", "isolated")
    fallback = [f"<0x{byte:02X}>" for byte in range(256)]
    tokenizer.train(
        [str(LICENSE)], trainers.BpeTrainer(vocab_size=700, special_tokens=fallback, show_progress=False)
    )
    writer.add_tokenizer_model("gemma4")
    writer.add_token_list([tokenizer.id_to_token(number) for number in range(700)])
    writer.add_token_types([6] * 256 + [1] * 444)
    writer.add_token_merges([" ".join(pair) for pair in json.loads(tokenizer.to_str())["model"]["merges"]])
    writer.add_add_space_prefix(False)
    writer.add_bos_token_id(1)
    writer.add_add_bos_token(True)
    return tokenizer.encode(TEXT).ids


def write_tokenizers(folder):
    folder.mkdir()
    pairs = train_tokenizer()
    pairs.save(str(folder / "tokenizer.json"))
    adders = {
        "pairs": lambda writer: add_byte_pairs(writer, folder, pairs, "gpt-2") or pairs.encode(TEXT).ids,
        "no rule": lambda writer: add_byte_pairs(writer, folder, pairs, None) or pairs.encode(TEXT).ids,
        "sentence piece": lambda writer: add_sentence_piece(writer, folder, "bpe"),
        "unigram": lambda writer: add_sentence_piece(writer, folder, "unigram"),
        "word piece": add_word_piece,
        "gemma pieces": add_gemma_pairs,
    }
    ids = {}
    for name, add in adders.items():
        writer = gguf.GGUFWriter(folder / f"{name}.gguf", "llama")
        ids[name] = add(writer)
        finish(writer)
    (folder / "ids.json").write_text(json.dumps({"text": TEXT, "ids": ids}))

    # A whole model that reads text, for the stores and the Hub.
    settings = {"model_type": "llama", "vocab_size": pairs.get_vocab_size(), "max_position_embeddings": 4096}
    model = random_model(settings | BARE["llama"])
    write_gguf(folder.parent / "reader.gguf", model, adders["pairs"])


def write_all(out):
    (out / "families").mkdir(parents=True)
    write_families(out / "families")
    write_adapter(out / "adapter")
    write_types(out)
    write_tokenizers(out / "tokenizers")
