"""Trains a tiny model to copy with transformers' Trainer, and writes what its checkpoints must give."""

import json
import shutil
import sys
from pathlib import Path

import torch
import transformers
from answers import write_ids
from attention_reference import further_sinks, row_statistics
from transformers import AutoModelForCausalLM, LlamaConfig, Trainer, TrainingArguments

VOCABULARY, LENGTH, STEPS, SAVED_EVERY = 64, 52, 1000, 100
CONFIG = LlamaConfig(
    vocab_size=VOCABULARY,
    hidden_size=48,
    intermediate_size=16,
    num_hidden_layers=2,
    num_attention_heads=2,
    max_position_embeddings=256,
    bos_token_id=0,
    eos_token_id=0,
)


def example():
    """It repeats a run of its own length, so no fixed distance would find the earlier copy."""
    run = int(torch.randint(12, 27, ()))
    ids = torch.randperm(VOCABULARY)[:run].repeat(LENGTH)[:LENGTH]
    return {"input_ids": ids, "labels": ids.masked_fill(torch.arange(LENGTH) <= run, -100)}


@torch.no_grad()
def attention(folder, ids):
    """[layer, sequence, head, query, key]"""
    model = AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager")
    return torch.stack(model(ids, output_attentions=True).attentions)


def sink_masses(weights):
    """[layers, sequences, heads, n, n] -> [layers, heads, sequences]"""
    n = weights.shape[-1]
    masses = [
        [row_statistics(w, further_sinks(w, n, False), n)["sink"].mean(-1) for w in layer]
        for layer in weights
    ]
    return torch.stack([torch.stack(layer, 1) for layer in masses])


def main(out):
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    shutil.rmtree(out, ignore_errors=True)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    settings = TrainingArguments(
        out / "run",
        max_steps=STEPS,
        save_steps=SAVED_EVERY,
        logging_steps=20,
        per_device_train_batch_size=12,
        learning_rate=2e-3,
        lr_scheduler_type="constant",
        adam_beta2=0.98,
        use_cpu=True,
        disable_tqdm=True,
    )
    data = [example() for _ in range(12 * STEPS)]
    trainer = Trainer(AutoModelForCausalLM.from_config(CONFIG), settings, train_dataset=data)
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train()
    trainer.save_model()
    trainer.save_state()

    ids = torch.randint(1, VOCABULARY, (4, 200))
    write_ids(out, ids)
    twice = torch.randint(1, VOCABULARY, (200, 25))
    twice = torch.cat([twice, twice[:, 1:]], 1)
    answers = {"loss": {}, "sink": {}, "induction": {}}
    for step in range(SAVED_EVERY, STEPS + 1, SAVED_EVERY):
        folder = out / "run" / f"checkpoint-{step}"
        answers["loss"][step] = next(row["loss"] for row in trainer.state.log_history if row["step"] == step)
        answers["sink"][step] = sink_masses(attention(folder, ids)).flatten(0, 1).tolist()
        followers = attention(folder, twice).diagonal(-23, -2, -1)[..., 2:]
        answers["induction"][step] = followers.mean((1, 3)).flatten().tolist()
    (out / "answers.json").write_text(json.dumps(answers))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
