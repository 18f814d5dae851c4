"""Text as people type it, cut into tokens."""

import unicodedata

import regex

MAX_TOKENS = 40

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_LETTERS = rf"[\p{{L}}--[{_UNSPACED}]][[\p{{L}}\p{{M}}]--[{_UNSPACED}]]*"
_TOKEN = {whole: regex.compile(rf"{_LETTERS}|\d{'+' * whole}|(?=\S)\X", regex.V1) for whole in (False, True)}
_UNSEEN = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cs}]|(?<=i)\u0307")
unspaced = regex.compile(rf"[{_UNSPACED}]").match


def tokens(utterance: str, whole_numbers: bool) -> list[str]:
    """Runs of letters, digits, and single signs: marks, emoji and the characters of unspaced scripts.

    >>> tokens("Füge 24 RÖTE+ 打开 👍🏽!", whole_numbers=False)
    ['füge', '2', '4', 'röte', '+', '打', '开', '👍🏽', '!']
    """
    text = utterance.lower()
    if not utterance.isascii():
        folded = unicodedata.normalize("NFKC", utterance).casefold()
        text = unicodedata.normalize("NFKC", _UNSEEN.sub("", folded))
    return _TOKEN[whole_numbers].findall(text)[:MAX_TOKENS] or [" "]
