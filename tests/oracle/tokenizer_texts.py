"""The texts on which tokenizers are compared, and on which the small ones are trained."""

import random
import unicodedata
from pathlib import Path

DOCUMENTS = sorted((Path(__file__).parents[2] / "data" / "documents").iterdir())
SAMPLE = "".join(path.read_text(encoding="utf-8") for path in DOCUMENTS[:3])

FIXED = [
    "",
    " ",
    "a",
    SAMPLE[:2500],
    "I'M sure they'Re right, isn't it? She'd've paid $1,234,567.89 (or 12345678 ¥)... 'ſ 'S",
    'int main() {\n\tfor (int i = 0; i < 1000; ++i)\n        printf("%d\\n", a[i]->b|c);  // ok\r\n}\n\n\n',
    "注意力随距离衰减。東京タワーは３３３メートル、ｶﾞｷﾞ。",
    "한국어 문장과 \u1112\u1161\u11ab\u1100\u1173\u11a7 𠀀𫠠",
    "👩‍👩‍👧‍👦 🇯🇵🇧🇷 👍🏽 ❤️ 🫠🫨 1️⃣ ©™",
    "Ünïcödé e\u0301 a\u0323\u0307 a\u0307\u0323 İSTANBUL ΟΔΟΣ Straße ẞ ǅ ﬁ ½ x² Ⅻ ㈱ \ufdfa ᾈ Å",
    "Привет, мир! مرحبا، بالعالم۔ नमस्ते दुनिया। สวัสดีครับ ٣٤٥ שָׁלוֹם",
    "  two  spaces   three \t tab\n \n\r\n\x0b\x0c\x85\xa0\u1680\u180e\u2003\u2028\u202f\u3000 end   ",
    "\x00\x01\x1c\x1f\x7f zero\u200bwidth\u200d \ufeff \ufffd \ue000 \xad ▁ ▁▁marked ##ing <0x41>",
    " " * 70 + "x" + "\n" * 40 + "." * 77 + " " + "a" * 99 + " " + "ab" * 150 + " " + "0" * 41,
    "<s>Hello</s> <s> world <unk><pad>  <mask>  x<mask>y <bos>a<eos> [CLS] b[MASK]c [SEP] [cls]",
    "<|endoftext|>one <|endoftext|> two<|end|>  \n three <|im_start|>user\n<|begin_of_text|><|endoftext",
    "tide tides riptide tide_ (tide) TIDE Tide étide <left> a  <left>b <right>  c <right>\n\n  <left>",
    "unmerged unmerged zzqq",
    "a½b ½! !² x²y a‿b ‿! e\u0301t !\u0301 aⅫb Ⓐb a\u200db ⁴a",
]

BLOCKS = [
    (0x20, 0x7F),
    (0x20, 0x7F),
    (0, 0x250),
    (0x300, 0x370),
    (0x370, 0x1200),
    (0x1E00, 0x3400),
    (0x4E00, 0x4F00),
    (0xAC00, 0xAD00),
    (0xF900, 0x10000),
    (0x1F100, 0x1FB00),
    (0x10000, 0x1F000),
    (0xE000, 0x110000),
]
FRAGMENTS = [" ", " ", "  ", "\n", "\t", "the", " of", "'s", "12", "<s>", "<mask>", "<|endoftext|>", "tide"]


def random_text(rng):
    parts = []
    for _ in range(rng.randrange(1, 25)):
        if rng.random() < 0.4:
            parts.append(rng.choice(FRAGMENTS))
        else:
            block = rng.choice(BLOCKS)
            parts += [chr(rng.randrange(*block)) for _ in range(rng.randrange(1, 4))]
    text = "".join(parts)
    return unicodedata.normalize("NFD", text) if rng.random() < 0.2 else text


def texts(random_count=150):
    rng = random.Random(7)
    return FIXED + [random_text(rng) for _ in range(random_count)]


def training_lines():
    """Leaves out most scripts and emoji, so that unknown tokens and byte fallback are exercised."""
    return SAMPLE[:20000].splitlines() + [FIXED[4], FIXED[5], FIXED[6][:12], FIXED[10], FIXED[12]] * 5
