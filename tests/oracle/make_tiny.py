"""Writes small random-weight models with a tokenizer, for tests that need any model that runs."""

import shutil
import sys
from pathlib import Path

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoModelForCausalLM, GPT2Config, LlamaConfig

VOCABULARY = 1200
CONFIGS = {
    "gpt2": GPT2Config(n_layer=3, n_head=4, n_embd=32, n_positions=1024),
    "llama": LlamaConfig(
        num_hidden_layers=3,
        num_attention_heads=4,
        num_key_value_heads=2,
        hidden_size=64,
        intermediate_size=96,
        max_position_embeddings=4096,
    ),
}


def train_tokenizer():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=VOCABULARY,
        special_tokens=["<|endoftext|>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train([str(Path(__file__).parents[2] / "LICENSE")], trainer)
    return tokenizer


def main(out):
    shutil.rmtree(out, ignore_errors=True)
    tokenizer = train_tokenizer()
    untrained = LlamaConfig(
        **CONFIGS["llama"].to_dict() | {"vocab_size": VOCABULARY, "initializer_range": 0.02}
    )
    torch.manual_seed(1)
    AutoModelForCausalLM.from_config(untrained).save_pretrained(out / "untrained")
    tokenizer.save(str(out / "untrained" / "tokenizer.json"))
    for name, config in CONFIGS.items():
        torch.manual_seed(1)
        config.update(
            {"vocab_size": VOCABULARY, "initializer_range": 0.2, "bos_token_id": 0, "eos_token_id": 0}
        )
        AutoModelForCausalLM.from_config(config).save_pretrained(out / name)
        tokenizer.save(str(out / name / "tokenizer.json"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
