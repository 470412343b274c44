"""llama.cpp's published chat templates, with what transformers makes of a few model-written conversations."""

import json
from datetime import datetime
from unittest import mock

from llama_source import FOLDER
from transformers.utils import chat_template_utils

PORT = {"type": "string", "description": 'A port, such as "Brest" <en Bretagne> & l\'île'}
UNITS = {"type": "string", "enum": ["m", "ft"], "default": "m"}
DAYS = {"type": "array", "items": {"type": "integer"}, "description": "Days ahead"}
PLACE = {"type": "object", "properties": {"depth": {"type": ["number", "null"]}}, "required": ["depth"]}
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": name,
            "description": f"Gives the {name}.\nIt may be late.",
            "parameters": {"type": "object", "properties": properties, "required": ["port"]},
        },
    }
    for name, properties in {
        "tide": {"port": PORT, "units": UNITS, "days": DAYS},
        "wind": {"port": PORT, "at": PLACE},
    }.items()
]
ARGUMENTS = {"port": "Saint-Malo, l'été", "days": [1, 2], "at": {"depth": 1.5, "note": None}, "exact": True}
CALLS = [
    {"id": f"call0000{number}", "type": "function", "function": {"name": name, "arguments": ARGUMENTS}}
    for number, name in enumerate(("tide", "wind"))
]
RESULTS = [
    {
        "role": "tool",
        "tool_call_id": call["id"],
        "name": call["function"]["name"],
        "content": '{"at": "06:50"}',
    }
    for call in CALLS
]


def turn(role, content, **more):
    return {"role": role, "content": content} | more


ASKED = turn("user", " Où est la marée ? <b>{{ 7 * 7 }}</b>\n")
ANSWERED = turn("assistant", "À Brest.")
SYSTEM = turn("system", 'Answer "briefly".')
THOUGHT = {"reasoning_content": "Look it up.", "thinking": "Look it up."}
CONVERSATIONS = [
    {"messages": [ASKED, ANSWERED]},
    {"messages": [SYSTEM, ASKED, turn("assistant", "<think>\nHm.\n</think>\n\nAt six."), ASKED, ANSWERED]},
    {"messages": [ASKED, ANSWERED | THOUGHT, ASKED, ANSWERED | THOUGHT], "enable_thinking": True},
    {"messages": [ASKED, ANSWERED], "tools": TOOLS, "enable_thinking": False},
    {
        "messages": [SYSTEM, ASKED, turn("assistant", "", tool_calls=CALLS[:1]), RESULTS[0], ANSWERED],
        "tools": TOOLS,
    },
    {
        "messages": [ASKED, turn("assistant", "Wait.", tool_calls=CALLS), *RESULTS, ANSWERED, ASKED],
        "tools": TOOLS,
    },
]


def rendered(template, conversation):
    """None where transformers fails."""
    variables = dict(conversation)
    with mock.patch.object(chat_template_utils, "datetime") as clock:
        clock.now.return_value = datetime(2024, 7, 26)
        try:
            texts, _ = chat_template_utils.render_jinja_template(
                [variables.pop("messages")],
                chat_template=template,
                bos_token="<s>",
                eos_token="</s>",
                **variables,
            )
        except Exception:
            return None
    return texts[0]


def write_all(file):
    templates = {
        path.stem: path.read_text() for path in sorted((FOLDER / "models/templates").glob("*.jinja"))
    }
    cases = {
        name: {"source": source, "texts": [rendered(source, each) for each in CONVERSATIONS]}
        for name, source in templates.items()
    }
    file.write_text(json.dumps({"conversations": CONVERSATIONS, "templates": cases}))
