"""Makes GGUF files with llama.cpp's own converter."""

import contextlib
import io
import json
import logging
import tempfile
from pathlib import Path

from llama_source import conversion, gguf
from tokenizers import Tokenizer, models

logging.getLogger("hf-to-gguf").setLevel(logging.ERROR)
logging.getLogger("gguf").setLevel(logging.ERROR)


def finish(writer):
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_byte_pairs(writer, folder, tokenizer, rule):
    """The byte-level BPE of a folder's tokenizer.json. `rule` is llama.cpp's name for how it splits text."""
    tokens = [tokenizer.id_to_token(number) for number in range(tokenizer.get_vocab_size())]
    added = tokenizer.get_added_tokens_decoder()
    writer.add_tokenizer_model("gpt2")
    if rule:
        writer.add_tokenizer_pre(rule)
    writer.add_token_list(tokens)
    kinds = gguf.TokenType
    writer.add_token_types(
        [kinds.CONTROL if number in added else kinds.NORMAL for number in range(len(tokens))]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def no_tokenizer(writer):
    writer.add_tokenizer_model("none")


def convert(folder, path, add_tokenizer=None, kind="ALL_F32", **options):
    """As convert_hf_to_gguf.py does. It knows only published tokenizers, so another must be added by hand."""
    settings = conversion.ModelBase.load_hparams(folder, False)
    name = conversion.get_model_architecture(settings, conversion.ModelType.TEXT)
    kind_of_model = conversion.get_model_class(name)
    kind_of_model.no_mtp = True
    converter = kind_of_model(folder, gguf.LlamaFileType[kind], path, eager=True, **options)
    writing = getattr(converter, "impl", converter)
    # Loading a config drops some old keys, which the converter still wants.
    writing.hparams = json.loads((folder / "config.json").read_text()) | writing.hparams
    if add_tokenizer:
        writing.set_vocab = lambda: add_tokenizer(writing.gguf_writer)
    with contextlib.redirect_stderr(io.StringIO()):
        converter.write()


def save_as_published(folder, model, keys):
    """The converters were written for published configs, which have keys that transformers 5 leaves out."""
    model.save_pretrained(folder)
    config = json.loads((folder / "config.json").read_text())
    text = config.get("text_config", config)
    text |= keys
    (folder / "config.json").write_text(json.dumps(config))
    words = Tokenizer(models.BPE({f"w{number}": number for number in range(text["vocab_size"])}, []))
    words.save(str(folder / "tokenizer.json"))


def write_gguf(path, model, add_tokenizer=no_tokenizer, published=None, **options):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "model")
        save_as_published(folder, model, published or {})
        convert(folder, path, add_tokenizer, **options)
