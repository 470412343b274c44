import subprocess
import sys
from pathlib import Path

import gamma_atlas as ga
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from transformers import AutoModelForCausalLM, Trainer, TrainingArguments

IDS = torch.randint(1, 1200, (24, 96), generator=torch.Generator().manual_seed(0))


def train(tiny, folder, callbacks):
    model = AutoModelForCausalLM.from_pretrained(tiny.with_name("gpt2"))  # it has dropout
    settings = TrainingArguments(
        folder,
        max_steps=5,
        per_device_train_batch_size=2,
        learning_rate=1e-2,
        logging_steps=2,
        save_strategy="no",
        report_to="tensorboard",
        use_cpu=True,
        disable_tqdm=True,
    )
    trainer = Trainer(
        model, settings, train_dataset=[{"input_ids": row, "labels": row} for row in IDS], callbacks=callbacks
    )
    trainer.train()
    return model, [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]


def test_a_trainer_logs_gamma_and_trains_as_without(tiny, command):
    plain, plain_losses = train(tiny, "plain", [])
    model, losses = train(tiny, "watched", [ga.Callback(IDS[:3], every=2)])
    assert losses == plain_losses and all(map(torch.equal, model.parameters(), plain.parameters()))

    events = EventAccumulator(str(next(Path("watched").rglob("events.*")).parent)).Reload()
    assert {"train/gamma", "train/sink_mass", "train/induction_score"} < set(events.Tags()["scalars"])
    logged = {event.step: event.value for event in events.Scalars("train/gamma")}
    model.save_pretrained("final")
    Path("ids.txt").write_text("\n".join(" ".join(map(str, row)) for row in IDS[:3].tolist()))
    assert logged[5] == pytest.approx(
        command("profile", "final", "--token-ids", "ids.txt")["pairs"]["gamma"], abs=1e-4
    )

    steps = command("series", "watched/gamma-atlas")["points"]
    assert {step["step"]: step["pairs"]["gamma"] for step in steps} == pytest.approx(logged, abs=1e-5)
    assert list(logged) == [0, 2, 4, 5] and steps[2]["loss"] == pytest.approx(losses[1])


def test_a_new_run_replaces_nothing_and_a_resumed_one_goes_on(tiny):
    model = AutoModelForCausalLM.from_pretrained(tiny)
    for steps in (range(3), range(3), range(3, 5)):
        watch = ga.Callback(IDS[:1], every=2, folder="run")
        assert [bool(watch(model, step)) for step in steps] == [step % 2 == 0 for step in steps]
    assert [len(list(Path(name).iterdir())) for name in ("run", "run-2")] == [2, 3]


def test_of_two_processes_one_writes(tiny):
    script = f"""
import sys, torch, transformers, gamma_atlas as ga
rank = int(sys.argv[1])
torch.distributed.init_process_group("gloo", "file://{Path.cwd()}/meeting", rank=rank, world_size=2)
model = torch.nn.parallel.DistributedDataParallel(transformers.AutoModelForCausalLM.from_pretrained("{tiny}"))
assert "gamma" in ga.Callback(torch.arange(1, 97), folder=f"rank{{rank}}")(model, 0)
torch.distributed.barrier()
torch.distributed.destroy_process_group()
"""
    processes = [subprocess.Popen([sys.executable, "-c", script, str(rank)]) for rank in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert [str(file) for file in Path().glob("rank*/*")] == ["rank0/step-0.safetensors"]
