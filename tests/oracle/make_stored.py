"""Writes small models and data sets in each stored form, with transformers' answers on each."""

import shutil
import sys
import warnings
from pathlib import Path

import adapter_cases
import companion_cases
import data_cases
import gguf_cases
import quantised_cases
import template_cases
import torch
import trainer_cases
import transformers


@torch.no_grad()
def main(out):
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    shutil.rmtree(out, ignore_errors=True)
    data_cases.write_all(out / "data")
    template_cases.write_all(out / "templates.json")
    companion_cases.write_all(out / "companions")
    gguf_cases.write_all(out / "gguf")
    quantised_cases.write_all(out / "quantised")
    adapter_cases.write_all(out / "adapters")
    trainer_cases.write_all(out / "trained")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
