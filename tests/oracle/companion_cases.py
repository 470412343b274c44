"""Folders whose other files change what tokenizer.json says, with the ids that AutoTokenizer gives."""

import json

from make_tiny import train_tokenizer
from random_models import LICENSE
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers
from transformers import AutoTokenizer

TEXT = "The Licence <|tool|>of Émile<pad> is <s>free</s>[INST] to COPY, <img> 世 <|endoftext|>and<extra>"
TOOLS = [{"type": "function", "function": {"name": "tide"}}]
CHATS = [
    {"messages": [{"role": "user", "content": "When?"}]},
    {"messages": [{"role": "user", "content": "When?"}], "tools": TOOLS},
]
FAMILIES = ("llama", "mistral", "mixtral", "phi3", "llava")
TEMPLATES = [
    {"name": "default", "template": "plain {{ messages[0].content }}{{ image_token }}"},
    {"name": "tool_use", "template": "with {{ tools[0].function.name }} {{ messages[0].content }}"},
]


def word_pieces():
    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    special = ["[UNK]", "[CLS]", "[SEP]", "[PAD]", "[MASK]"]
    tokenizer.train(
        [str(LICENSE)], trainers.WordPieceTrainer(vocab_size=600, special_tokens=special, show_progress=False)
    )
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=False)
    return tokenizer


def sentence_pieces():
    """As Llama 2's file is."""
    tokenizer = Tokenizer(models.BPE(unk_token="<unk>", byte_fallback=True, fuse_unk=True))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    special = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    tokenizer.train(
        [str(LICENSE)], trainers.BpeTrainer(vocab_size=700, special_tokens=special, show_progress=False)
    )
    tokenizer.pre_tokenizer = None
    tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    return tokenizer


def write_all(out):
    pairs = train_tokenizer()
    size = pairs.get_vocab_size()
    plain = {"tokenizer_class": "PreTrainedTokenizerFast"}
    listed = {size: {"content": "<|tool|>", "special": True, "lstrip": True}, size + 1: {"content": "<img>"}}
    named = plain | {"chat_template": TEMPLATES, "extra_special_tokens": {"image_token": "<img>"}}
    cases = {
        "listed": (pairs, plain | {"added_tokens_decoder": listed}),
        "named": (pairs, named | {"pad_token": "<pad>"}),
        "saved again": (pairs, named),
        "more special": (pairs, plain | {"additional_special_tokens": ["<extra>", "<img>"]}),
        "older file": (pairs, plain),
        "prefix space": (pairs, {"tokenizer_class": "GPT2Tokenizer", "add_prefix_space": True}),
        "lower case": (word_pieces(), {"tokenizer_class": "BertTokenizer", "do_lower_case": True}),
        "llama": (sentence_pieces(), {"tokenizer_class": "LlamaTokenizer", "legacy": False}),
        "llama legacy": (sentence_pieces(), {"tokenizer_class": "LlamaTokenizer", "legacy": True}),
    }
    cases |= dict.fromkeys(FAMILIES, cases["llama"])
    for name, (tokenizer, config) in cases.items():
        folder = out / name
        folder.mkdir(parents=True)
        tokenizer.save(str(folder / "tokenizer.json"))
        (folder / "tokenizer_config.json").write_text(json.dumps(config))
        if name in FAMILIES:
            (folder / "config.json").write_text(json.dumps({"model_type": name}))
        if name == "older file":
            (folder / "added_tokens.json").write_text(json.dumps({"<img>": size + 1, "<extra>": size}))
        if name == "saved again":
            AutoTokenizer.from_pretrained(folder).save_pretrained(folder)
        loaded = AutoTokenizer.from_pretrained(folder)
        expected = {"text": TEXT, "ids": loaded.encode(TEXT, add_special_tokens=False), "chats": []}
        for chat in CHATS if loaded.chat_template else ():
            text = loaded.apply_chat_template(chat["messages"], tools=chat.get("tools"), tokenize=False)
            expected["chats"].append({"conversation": chat, "text": text})
        (folder / "expected.json").write_text(json.dumps(expected))
