"""The writing systems that need their own handling, as the contents of character classes.

Use them as in `re.compile(f"[{HAN}{KANA}]+")`.
"""

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
HIRAGANA = "ぁ-\u309aゝ-ゟ"
KATAKANA = "ァ-ヺー-ヿｦ-ﾟ"
KANA = HIRAGANA + KATAKANA
HANGUL = "가-힣"
TIBETAN = "\u0f00-\u0fff"
# The letters of the two scripts in which prepositions are prefixes.
HEBREW, ARABIC = "\u05d0-\u05f2", "\u0620-\u064a"
# Thai, Lao, Burmese and Khmer, in which only a dictionary finds the words.
SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
# The punctuation and the full-width forms of Chinese and Japanese.
WIDE_SIGNS = "\u3000-\u303f\u30fb\uff00-\uff65"
# The scripts that put no spaces between words.
UNSPACED = SOUTHEAST_ASIAN + HAN + KANA
# Soft hyphen, joiners, direction marks, variation selectors and the Arabic tatweel.
INVISIBLE = (
    "\xad\u034f\u061c\u0640\u180b-\u180f\u200c-\u200f\u202a-\u202e\u2060-\u206f"
    "\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef"
)
# The vowel points that Hebrew and Arabic may leave out.
OPTIONAL_VOWELS = "\u05b0-\u05bd\u064b-\u0652"
