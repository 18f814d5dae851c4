"""CHAT's %mor tier, in the style of MOR (`v:cop|be&3S`) or of UD (`aux|be-Fin-Ind-Pres-S3`)."""

import re

from langgame.categories.text import Token

PUNCTUATION = "punct"

_PUNCTUATION_TAGS = frozenset(["cm", "end", "beg", "bq", "eq", "bq2", "eq2", PUNCTUATION])
_LETTER = re.compile(r"[^\W_]")
_CLITIC = re.compile(r"[~$](?=[^|~$]+\|)")
_STEM_END = re.compile(r"(?<=.)[-&=]")
_ENGLISH_CLITIC = re.compile(r"(?i)(?<=.)(?:n['’]t|['’](?:s|re|ve|ll|d|m))$")
_ENGLISH_FUSED = re.compile(
    r"(?i)(?:(?<=^gon)na|(?<=^wan)na|(?<=^got)ta|(?<=^can)not|(?<=^..[mt])me|(?<=s)['’])$"
)
_JOINT = re.compile(r"(?<=.['’])(?=.)|(?<=.)[-~](?=.)")


def _is_word(form: str) -> bool:
    return form.isalpha() or _LETTER.search(form) is not None


def pair(forms: list[str], tier: str) -> list[str] | None:
    """Each form's %mor item, empty for punctuation, or None if the tiers can't be lined up."""
    items = [
        item
        for item in tier.split()
        if "|" in item and item[0] != "0" and item.partition("|")[0].lower() not in _PUNCTUATION_TAGS
    ]
    words = list(map(_is_word, forms))
    if sum(words) != len(items):
        items = [item for item in items if item.partition("|")[2] not in ("xxx", "yyy", "www", "xx", "yy")]
        if sum(words) != len(items):
            return None
    remaining = iter(items)
    return [next(remaining) if word else "" for word in words]


def tokens(form: str, item: str, english: bool) -> list[Token]:
    """One token for each part of the item. With no item, English clitics are still split off.

    >>> [(token.word, token.lemma, token.xpos) for token in tokens("can't", "mod|can~neg|not", True)]
    [('ca', 'can', 'mod'), ("n't", 'not', 'neg')]
    """
    if not _is_word(form):
        return [Token(form, form, "", PUNCTUATION)]
    if not item:
        return [Token(word) for word in (_peeled(form, 3, _ENGLISH_CLITIC) if english else [form])]
    parts = [_analysis(part) for part in _CLITIC.split(item.partition("^")[0])]  # ^ joins alternatives
    words = _surfaces(form, [lemma for lemma, _ in parts], english)
    return [Token(word, lemma, "", tag) for word, (lemma, tag) in zip(words, parts, strict=True)]


def _analysis(part: str) -> tuple[str, str]:
    """The lemma and tag of `un#v|tie-PAST`, or of a compound such as `n|+n|dust+n|bin`."""
    head, _, rest = part.partition("|")
    *prefixes, tag = head.split("#")
    members = [member.rpartition("|")[2] for member in rest[1:].split("+")] if rest[:1] == "+" else [rest]
    return "".join(prefixes) + "+".join(_STEM_END.split(member)[0] for member in members), tag


def _surfaces(form: str, lemmas: list[str], english: bool) -> list[str]:
    """Share a word's letters out among its parts. Parts that are fused, as in `im`, are given as lemmas."""
    if len(lemmas) == 1:
        return [form]
    ways = [_peeled(form, len(lemmas), clitic) for clitic in (_ENGLISH_CLITIC, _ENGLISH_FUSED) if english]
    ways.append(_JOINT.split(form))
    ending = "".join(lemmas[1:])
    if form.endswith(ending):
        ways.append([form.removesuffix(ending), *lemmas[1:]])
    return next(
        (way for way in ways if len(way) == len(lemmas) and all(way)), [lemma or form for lemma in lemmas]
    )


def _peeled(form: str, most: int, clitic: re.Pattern[str]) -> list[str]:
    words = [form]
    while len(words) < most and (match := clitic.search(words[0])):
        words[:1] = [words[0][: match.start()], match[0]]
    return words
