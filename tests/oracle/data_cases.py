"""Data sets in their usual forms, and chat templates with what transformers makes of them.

The texts, the conversations and the templates are model-written.
The templates use Jinja as published ones do.
"""

import bz2
import csv
import gzip
import io
import json
import lzma

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
from random_models import LICENSE
from transformers.utils.chat_template_utils import render_jinja_template

TEXTS = [text.strip() + " é世" for text in LICENSE.read_text().split("\n\n")[:60]]
CALL = {"function": {"name": "tide", "arguments": {"port": "Brest", "days": 2, "depth": 1.0, "exact": True}}}
CONVERSATIONS = [
    {
        "messages": [
            {"role": "user", "content": " When is high tide?\n"},
            {"role": "assistant", "content": "At six."},
        ]
    },
    {
        "messages": [
            {"role": "system", "content": 'Answer "briefly".'},
            {"role": "user", "content": "Où est la marée ? {{ 7 * 7 }}"},
            {"role": "assistant", "content": "<think>\nLook it up.\n</think>\n\nÀ Brest."},
            {"role": "user", "content": "Merci"},
            {"role": "assistant", "content": "De rien."},
        ]
    },
    {
        "tools": [{"name": "tide", "parameters": {"port": ["text"], "limits": {}, "step": 1e-7}}],
        "messages": [
            {"role": "user", "content": "And tomorrow?"},
            {"role": "assistant", "content": "", "tool_calls": [CALL]},
            {"role": "tool", "content": "06:50"},
        ],
    },
]
TEMPLATES = [
    # A default system turn.
    "{% for m in messages %}{% if loop.first and messages[0]['role'] != 'system' %}{{ '<s>system\\nHelp.' }}"
    "{% endif %}{{ '<s>' + m['role'] + '\n' + m.content + eos_token }}{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant{% endif %}",
    # White space around tags.
    """{{- bos_token }}
  {# a comment #}
{% for m in messages %}
    {% if m.role == "user" %}
 [{{ m.role | upper }}]   {{ m.content | trim }}
    {%+ elif m.role in ("system", "tool") -%}

      ({{ m.role.title() }} {{ loop.index }}/{{ loop.length }})
    {%- else +%}
{% generation %}{{ m.content.strip('.\\n') }}{% endgeneration %}
    {% endif %}
{% else %}none{% endfor %}
""",
    # Roles that must alternate, and a system turn that moves.
    "{% if messages[0].role == 'system' %}{% set first = messages[0].content ~ '\\n\\n' %}"
    "{% set messages = messages[1:] %}{% endif %}{% for m in messages %}"
    "{% if (m.role == 'user') != (loop.index0 % 2 == 0) %}"
    "{{ raise_exception('Roles must alternate') }}{% endif %}"
    "{% set role = 'model' if m.role == 'assistant' else m.role %}"
    "{{ role }}:{{ first | default('') if loop.first }}{{ m.content }}{% endfor %}{{ role is defined }}",
    # Reasoning is kept only after the last question.
    "{% set ns = namespace(last=-1, seen=false) %}{% for m in messages[::-1] %}"
    "{% if not ns.seen and m.role == 'user' %}{% set ns.seen = true %}"
    "{% set ns.last = (messages | length - 1) - loop.index0 %}{% endif %}{% endfor %}"
    "{% for m in messages %}{% if '</think>' in m.content and loop.index0 < ns.last %}"
    "{{ m.content.split('</think>')[-1].lstrip('\\n') }}{% elif not m.content.startswith(('<', 'O')) %}"
    "{{ m.content.replace('e', 'E', 1)[:-1] }}{{ m.content | length }}{% endif %}"
    "{{ loop.nextitem.role if not loop.last else none }}{% endfor %}",
    # Tools.
    "{% macro show(value, mark='=') %}{{ mark }}{{ value if value is string else value | tojson }}"
    "{% endmacro %}"
    "{% if tools is not none %}{{ tools | tojson(indent=2) }}{{ tools[0] | tojson }}{% endif %}"
    "{% for m in messages if 'tool_calls' in m %}{% for call in m.get('tool_calls', []) %}"
    "{% for key, value in call.function.arguments | items %}{% if value is number and value == 2 %}"
    "{% continue %}"
    "{% endif %}{{ key }}{{ show(value, mark=':') }}{% endfor %}{% endfor %}{% endfor %}"
    "{% set users %}"
    "{{ messages | selectattr('role', 'equalto', 'user') | map(attribute='content') | join('|') }}"
    "{% endset %}{{ users }}{% for i in range(5, 0, -2) %}{{ -i // 2 }}{{ '-' * i }}{% if i < 4 %}{% break %}"
    "{% endif %}{% endfor %}{{ {'a': {'b': [1, none]}}['a'] | tojson }}{{ '\\u00e9\\d' 'x' }}",
]


def rendered(template, conversation):
    """None where the template refuses the conversation."""
    try:
        texts, _ = render_jinja_template(
            [conversation["messages"]],
            conversation.get("tools"),
            chat_template=template,
            bos_token="<s>",
            eos_token="</s>",
        )
    except Exception as refusal:
        assert "alternate" in str(refusal)
        return None
    return texts[0]


def table_of(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def tables():
    """As spreadsheets and libraries save them."""
    rows = [("id", "text", "label"), *((number, text, "a;b") for number, text in enumerate(TEXTS))]
    return {
        "plain.csv": table_of(rows, lineterminator="\n").encode(),
        "excel.CSV": table_of(rows).encode("utf-8-sig"),
        "semicolons.csv": table_of([("sep=;",), *rows, ("", "", "")], delimiter=";").encode(),
        "titled.csv": table_of([("Terms, in 60 parts", "", ""), (), ("", "", ""), *rows]).encode(),
        "titled text.csv": table_of([("Text",), *rows]).encode(),
        "quoted.csv": table_of(rows, quoting=csv.QUOTE_ALL).rstrip().encode(),
        "indexed.csv": table_of([("", "Text"), *enumerate(TEXTS)]).encode(),
        "trailing.csv": table_of([(*row, "") for row in rows]).encode(),
        "one column.csv": table_of([("text",), *zip(TEXTS)], delimiter=";").encode(),
        "plain.tsv": table_of(rows, delimiter="\t").encode(),
        "unicode text.tsv": table_of(rows, delimiter="\t").encode("utf-16"),
        "tabs.csv.gz": gzip.compress(table_of(rows, delimiter="\t").encode()),
    }


def write_arrow(forms, table):
    """The folder is laid out as by save_to_disk() of `datasets`."""
    (forms / "saved").mkdir()
    with pa.ipc.new_stream(forms / "saved" / "data-00000-of-00001.arrow", table.schema) as stream:
        stream.write_table(table, max_chunksize=25)
    for name in ("dataset_info.json", "state.json"):
        (forms / "saved" / name).write_text('{"description": "Terms"}')
    pyarrow.feather.write_feather(table, forms / "table.feather", chunksize=25)


def write_all(out):
    out.mkdir(parents=True)
    (out / "joined.txt").write_text("\n\n".join(TEXTS))
    records = [{"id": f"row {number}", "text": text} for number, text in enumerate(TEXTS)]
    lines = "".join(json.dumps(record) + "\n" for record in records).encode()
    table = pa.Table.from_pylist(records)
    forms = out / "forms"
    forms.mkdir()
    files = {
        "corpus.jsonl.gz": gzip.compress(lines),
        "two members.jsonl.gz": gzip.compress(lines[:5000]) + gzip.compress(lines[5000:]),
        "corpus.JSONL.BZ2": bz2.compress(lines),
        "corpus.json.xz": lzma.compress(lines),
        "corpus.jsonl.zst": pa.compress(lines, "zstd", asbytes=True),
        "corpus.jsonl.lz4": pa.compress(lines, "lz4", asbytes=True),
        "no ending": gzip.compress(lines),
        "plain.txt.gz": gzip.compress((out / "joined.txt").read_bytes()),
        "list.json": json.dumps(records, indent=2).encode(),
        "utf-16.json": json.dumps(records, indent=2, ensure_ascii=False)
        .replace("\n", "\r\n")
        .encode("utf-16"),
        "texts.json": json.dumps(TEXTS).encode(),
        "wrapped.json": json.dumps({"version": "1", "data": records}, indent=1).encode(),
        "columns.json": json.dumps(table.to_pydict()).encode(),
        "pandas.json": json.dumps({"text": dict(enumerate(TEXTS))}).encode(),
        "printed.json": "\n".join(json.dumps(record, indent=2) for record in records).encode(),
    }
    files |= {
        "fenced.json": b"```json\n" + files["list.json"] + b"\n```\n",
        "fenced.md": b"# Terms\n\n```jsonl\n" + lines + b"```",
        "commented.jsonl": b"// exported by hand\n" + lines,
    }
    write_arrow(forms, table)
    for name, content in (files | tables()).items():
        (forms / name).write_bytes(content)
    for codec in ("snappy", "zstd", "gzip", "brotli", "none"):
        pq.write_table(table, forms / f"{codec}.parquet", compression=codec, row_group_size=25)
    kinds = {"large": pa.large_string(), "coded": pa.dictionary(pa.int32(), pa.string())}
    for name, kind in kinds.items():
        pq.write_table(
            pa.table({"picture": [b"\0"] * 60, "text": pa.array(TEXTS, kind)}), forms / f"{name}.parquet"
        )

    nested = [{"title": "A title", "body": text, "meta": {"page": text}} for text in TEXTS]
    pq.write_table(pa.Table.from_pylist([*nested, {"title": "Empty"}]), out / "fields.parquet")
    pq.write_table(pa.Table.from_pylist(CONVERSATIONS[:2]), out / "chats.parquet")
    # The second row group is damaged, so only a reader that stops in time gets through.
    pq.write_table(
        pa.table({"text": TEXTS * 200}), out / "long.parquet", row_group_size=6000, use_dictionary=False
    )
    start = pq.read_metadata(out / "long.parquet").row_group(1).column(0).data_page_offset
    with (out / "long.parquet").open("r+b") as file:
        file.seek(start)
        file.write(b"\xff" * 100)
    expected = [
        [rendered(template, conversation) for conversation in CONVERSATIONS] for template in TEMPLATES
    ]
    (out / "chats.json").write_text(
        json.dumps({"conversations": CONVERSATIONS, "templates": TEMPLATES, "texts": expected})
    )
