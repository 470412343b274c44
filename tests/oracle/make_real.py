"""Downloads real models into the Hugging Face cache, and writes the reference's answers on the sample text.

A model that cannot be had gets a file that says why, and its test is skipped with that reason.
"""

import shutil
import sys
from pathlib import Path

import torch
import transformers
from answers import write_answers, write_ids
from hub_files import fetch, is_reachable
from tokenizers import Tokenizer
from transformers import AutoModel

MODELS = (
    "openai-community/gpt2",
    "distilbert/distilgpt2",
    "google-bert/bert-base-uncased",
    "FacebookAI/roberta-base",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
)
FILES = ("config.json", "model.safetensors", "tokenizer.json")
LENGTH = 300


def main(out):
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    shutil.rmtree(out, ignore_errors=True)
    text = (Path(__file__).parents[2] / "data" / "sample.txt").read_text()[:5000]
    for name in MODELS:
        folder = out / name.split("/")[1]
        folder.mkdir(parents=True)
        if not fetch(name, FILES, folder):
            continue
        (folder / "id.txt").write_text(name)
        if not is_reachable(name):
            (folder / "offline.txt").touch()
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.enable_truncation(LENGTH)
        ids = torch.tensor([tokenizer.encode(text).ids])
        model = AutoModel.from_pretrained(folder, attn_implementation="eager", dtype=torch.float32)
        write_ids(folder, ids)
        write_answers(folder, model.eval(), ids)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
