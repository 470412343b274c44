"""Writes tokenizer folders, each with an expected.json of the ids that the reference libraries give.

A folder whose files could not be downloaded has a skip.txt with the reason instead.
"""

import io
import json
import shutil
import sys
from pathlib import Path

import sentencepiece
from hub_files import fetch
from sentencepiece import sentencepiece_model_pb2
from tokenizer_families import families
from tokenizer_texts import SAMPLE, texts, training_lines
from tokenizers import Tokenizer
from transformers import AutoTokenizer

TEXTS = texts()
REAL = {
    "gpt2": ("openai-community/gpt2", ["vocab.json", "merges.txt"]),
    "pythia": ("EleutherAI/pythia-70m", []),
    "smollm2": ("HuggingFaceTB/SmolLM2-135M-Instruct", []),
    "bert": ("google-bert/bert-base-uncased", ["vocab.txt"]),
    "bert-multilingual": ("google-bert/bert-base-multilingual-cased", []),
    "roberta": ("FacebookAI/roberta-base", ["vocab.json", "merges.txt"]),
    "xlm-roberta": ("FacebookAI/xlm-roberta-base", []),
}


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value), encoding="utf-8")


def write_expected(folder, tokenizer, cases=None):
    """`tokenizer` is a tokenizers.Tokenizer. It gives the template, and the ids unless `cases` does."""
    wrapped = tokenizer.encode("a e")
    inside = [index for index, special in enumerate(wrapped.special_tokens_mask) if not special]
    cases = cases or [(text, tokenizer.encode(text, add_special_tokens=False).ids) for text in TEXTS]
    expected = {
        "prefix": wrapped.ids[: inside[0]],
        "suffix": wrapped.ids[inside[-1] + 1 :],
        "size": max(tokenizer.get_vocab().values()) + 1,
        "cases": [{"text": text, "ids": ids} for text, ids in cases],
    }
    write_json(folder / "expected.json", expected)


def write_description(folder, description):
    write_json(folder / "tokenizer.json", description)
    write_expected(folder, Tokenizer.from_file(str(folder / "tokenizer.json")))


def loaded(folder):
    return AutoTokenizer.from_pretrained(folder).backend_tokenizer


def train_sentencepiece(**options):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(training_lines()), model_writer=model, minloglevel=2, num_threads=1, **options
    )
    return model.getvalue()


def write_sentencepiece(folder, model, config, marked=()):
    """Plain text is held to SentencePiece itself, and the texts in `marked` to transformers."""
    write_json(folder / "tokenizer_config.json", config)
    (folder / "tokenizer.model").write_bytes(model)
    processor = sentencepiece.SentencePieceProcessor(model_proto=model)
    tokenizer = loaded(folder)
    cases = [
        (text, processor.encode(text))
        for text in [*TEXTS, SAMPLE[:9000], "a" + "猫" * 900]
        if "<" not in text
    ]
    cases += [(text, tokenizer.encode(text, add_special_tokens=False).ids) for text in marked]
    write_expected(folder, tokenizer, cases)


def write_sentencepiece_folders(out, unigram):
    bpe = {
        "model_type": "bpe",
        "vocab_size": 800,
        "byte_fallback": True,
        "normalization_rule_name": "identity",
        "remove_extra_whitespaces": False,
    }
    llama = train_sentencepiece(**bpe)
    marked = ["<s>The tide</s>rose <s> and<|end|> fell"]
    added = {"800": {"content": "<|end|>", "special": True, "rstrip": True, "normalized": False}}
    config = {"tokenizer_class": "LlamaTokenizer", "add_bos_token": True, "added_tokens_decoder": added}
    write_sentencepiece(out / "model-llama", llama, config, marked)
    config = {"tokenizer_class": "LlamaTokenizer", "legacy": True, "add_eos_token": True}
    write_sentencepiece(out / "model-legacy", llama, config, ["<s>The tide</s>rose"])
    names = {"pad_id": 3, "bos_piece": "<bos>", "eos_piece": "<eos>", "control_symbols": ["<mask>"]}
    gemma = train_sentencepiece(**bpe, **names, add_dummy_prefix=False)
    config = {"tokenizer_class": "GemmaTokenizer", "add_bos_token": True}
    write_sentencepiece(out / "model-gemma", gemma, config, ["<bos>The tide<eos> rose"])
    write_sentencepiece(out / "model-unigram", unigram, {"tokenizer_class": "PreTrainedTokenizerFast"})


def write_vocabulary_folders(out, made):
    opt = {"bos_token": "</s>", "eos_token": "</s>", "unk_token": "</s>", "pad_token": "<pad>"}
    left = {"content": "<mask>", "lstrip": True, "normalized": False}
    folders = {
        "gpt2": ("gpt2", {"config.json": {"model_type": "gpt2"}, "added_tokens.json": {"<left>": 900}}),
        "opt": (
            "opt",
            {"tokenizer_config.json": {"tokenizer_class": "GPT2Tokenizer", "add_bos_token": True, **opt}},
        ),
        "neox": (
            "neox",
            {"tokenizer_config.json": {"tokenizer_class": "GPTNeoXTokenizer", "add_prefix_space": True}},
        ),
        "qwen": ("qwen", {"config.json": {"model_type": "qwen2"}}),
        "roberta": (
            "roberta",
            {"config.json": {"model_type": "roberta"}, "special_tokens_map.json": {"mask_token": left}},
        ),
        "bert": ("bert", {"config.json": {"model_type": "bert"}}),
        "bert-cased": (
            "bert-cased",
            {"tokenizer_config.json": {"tokenizer_class": "BertTokenizer", "do_lower_case": False}},
        ),
    }
    for name, (family, files) in folders.items():
        folder = out / f"vocab-{name}"
        for file, value in files.items():
            write_json(folder / file, value)
        made[family].model.save(str(folder))
        write_expected(folder, loaded(folder))


def download(repository, files, folder):
    folder.mkdir(parents=True)
    return fetch(repository, files, folder)


def write_real_folders(out):
    for name, (repository, vocabulary) in REAL.items():
        folder = out / f"real-{name}"
        if download(repository, ["tokenizer.json"], folder):
            write_expected(folder, Tokenizer.from_file(str(folder / "tokenizer.json")))
        folder = out / f"real-{name}-vocab"
        if vocabulary and download(repository, [*vocabulary, "tokenizer_config.json"], folder):
            write_json(folder / "config.json", {"model_type": name})
            write_expected(folder, loaded(folder))


def main(out):
    shutil.rmtree(out, ignore_errors=True)
    unigram = train_sentencepiece(vocab_size=500)
    table = sentencepiece_model_pb2.ModelProto.FromString(unigram).normalizer_spec.precompiled_charsmap
    made = families(table)
    for name, tokenizer in made.items():
        write_description(out / name, json.loads(tokenizer.to_str()))

    description = json.loads(made["gpt2"].to_str())
    description["model"]["merges"] = [" ".join(pair) for pair in description["model"]["merges"]]
    write_description(out / "merges-as-strings", description)
    shutil.copytree(out / "llama2", out / "config-beside-json")
    config = {"tokenizer_class": "PreTrainedTokenizerFast", "add_bos_token": False, "add_eos_token": True}
    write_json(out / "config-beside-json" / "tokenizer_config.json", {**config, "eos_token": "</s>"})
    write_expected(out / "config-beside-json", loaded(out / "config-beside-json"))

    write_sentencepiece_folders(out, unigram)
    write_vocabulary_folders(out, made)
    write_real_folders(out)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
