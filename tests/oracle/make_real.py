"""Downloads real models into the Hugging Face cache, and writes the reference's answers on the built-in text.

A model that cannot be had gets a file that says why, and its test is skipped with that reason.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import torch
import transformers
from answers import write_answers, write_ids
from attention_reference import measured_part
from gguf_writing import convert
from head_stories import strongest, write_lora
from hub_files import fetch, is_reachable
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

MODELS = (
    "openai-community/gpt2",
    "distilbert/distilgpt2",
    "google-bert/bert-base-uncased",
    "FacebookAI/roberta-base",
    "google-t5/t5-small",
    "facebook/bart-large-cnn",
    "answerdotai/ModernBERT-base",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
)
FILES = ("config.json", "model.safetensors", "tokenizer.json")
LENGTH = 300
CHAT = [
    {"role": "user", "content": "Où est la marée, à 06:50 ?"},
    {"role": "assistant", "content": "À Brest."},
]


def write_ggufs(folder, ids):
    """The model in F16, and as llama-quantize makes it, with transformers' answers on each file."""
    out = folder.parent / "gguf"
    out.mkdir()
    convert(folder, out / "F16.gguf", kind="MOSTLY_F16")
    for kind in ("Q8_0", "Q4_K_M"):
        subprocess.run(
            ["llama-quantize", out / "F16.gguf", out / f"{kind}.gguf", kind], check=True, capture_output=True
        )
        (out / kind).mkdir()
        loaded = AutoModelForCausalLM.from_pretrained(
            out, gguf_file=f"{kind}.gguf", attn_implementation="eager", dtype=torch.float32
        )
        write_answers(out / kind, loaded.model.eval(), ids)
    (out / "chat.jsonl").write_text(json.dumps({"messages": CHAT}))
    chat = AutoTokenizer.from_pretrained(folder).apply_chat_template(CHAT, return_dict=False)
    (out / "chat.json").write_text(json.dumps(chat))


def write_planted(folder):
    """GPT-2 with the queries of heads 2, 5 and 9 doubled in its last layer."""
    out = folder / "gpt2-planted"
    out.mkdir()
    tensors = load_file(folder / "model.safetensors")
    for head in (2, 5, 9):
        tensors["h.11.attn.c_attn.weight"][:, 64 * head : 64 * (head + 1)] *= 2
    save_file(tensors, out / "model.safetensors")
    for name in ("config.json", "tokenizer.json"):
        shutil.copy(folder / name, out)


def main(out):
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    shutil.rmtree(out, ignore_errors=True)
    text = min((Path(__file__).parents[2] / "data" / "documents").iterdir()).read_text()[:5000]
    for name in MODELS:
        folder = out / name.split("/")[1]
        folder.mkdir(parents=True)
        chats = name.endswith("Instruct")
        if not fetch(name, (*FILES, "tokenizer_config.json") if chats else FILES, folder):
            continue
        (folder / "id.txt").write_text(name)
        if not is_reachable(name):
            (folder / "offline.txt").touch()
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.enable_truncation(LENGTH)
        ids = torch.tensor([tokenizer.encode(text).ids])
        model = AutoModel.from_pretrained(folder, attn_implementation="eager", dtype=torch.float32)
        write_ids(folder, ids)
        write_answers(folder, measured_part(model.eval()), ids)
        if chats:
            write_ggufs(folder, ids)
        if folder.name == "gpt2":
            write_planted(folder)
            (folder / "strongest.json").write_text(json.dumps(strongest(model, ids)))
        if folder.name == "distilgpt2":
            write_lora(folder, ids[:, :258].view(2, -1))
            write_ids(folder / "lora", ids[:, :258].view(2, -1))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
