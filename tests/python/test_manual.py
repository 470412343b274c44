import re
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs/python.md"


def test_the_examples_run_one_after_another(real):
    real("distilgpt2")
    names = {}
    for example in re.findall(r"^```python\n(.*?)^```", MANUAL.read_text(), re.M | re.S):
        exec(example, names)
    assert names["own"].json["model"]["layers"] == 1
    assert [step["step"] for step in names["run"]["points"]] == [0, 2, 4]
    assert names["output"].shape[1] == names["inputs"].input_ids.shape[1] + 8
