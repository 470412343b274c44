"""greedy_answers.py MODEL PROMPTS prints the verdict of transformers' greedy decoding on each question.

PROMPTS is a JSON list of {rope, factor, ids, questions}, and a question is the start and end of its answer.
"""

import json
import sys
from pathlib import Path

import torch
import transformers
from cache_cases import scaled


@torch.no_grad()
def verdicts(model, ids, questions):
    """The questions are answered from the last to the first, so that one cache serves them all."""
    cache = model(torch.tensor([ids]), logits_to_keep=1).past_key_values
    right = {}
    for start, end in sorted(questions, reverse=True):
        cache.crop(start - 1 - cache.get_seq_length())
        written = [ids[start - 1]]
        while len(written) <= end - start and written == ids[start - 1 : start - 1 + len(written)]:
            written.append(model(torch.tensor([written[-1:]]), past_key_values=cache).logits.argmax().item())
        right[start] = written[1:] == ids[start:end]
    return [right[start] for start, _ in questions]


if __name__ == "__main__":
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    prompts = json.loads(Path(sys.argv[2]).read_text())
    models = {
        key: scaled(sys.argv[1], *key) for key in {(one["rope"], float(one["factor"])) for one in prompts}
    }
    print(
        json.dumps(
            [verdicts(models[one["rope"], one["factor"]], one["ids"], one["questions"]) for one in prompts]
        )
    )
