"""The words of a CHAT main tier, without the transcriber's marks."""

import re
from functools import lru_cache

from langgame.errors import InputError

DEEPEST = 50  # groups within groups

_TIME_MARK = re.compile("\x15[^\x15]*\x15|[•·]\\d+_\\d+[•·]")
_ELEMENT = re.compile(r"\[[^\[\]]*\]|\+[<,]|[,;“”„‡<>\[\]]|[^\s,;“”„‡<>\[\]]+")
_RETRACINGS = frozenset(["[/]", "[//]", "[///]", "[/-]", "[/?]", "[e]"])
_REPLACEMENT = re.compile(r"\[:(?![:=])")  # after [:: word], %mor still describes what was said
_UNINTELLIGIBLE = frozenset(["xxx", "yyy", "www", "xx", "yy"])
_LINKERS = frozenset(['+"', "+^", "+<", "+,", "++", "+≈", "+≋"])
_PAUSE = re.compile(r"\([\d:.]+\)|#[\d_:#]*")
_TERMINATOR = re.compile(r'\+[./!?"=]*[.!?]')
# Shortenings' brackets, repeated sounds, lengthening, stress, pitch, overlap, voice quality and underlining.
_PROSODY = re.compile("↫[^↫]*↫|[⌈⌉⌊⌋]\\d?|[():^ˈˌ↑↓≠‹›∆∇°▁▔☺♋⁎⁇∬Ϋ∮§∾↻◉⇗↗→↘⇘∞≈≋∙⤇⤆⁑∇\x00-\x1f]")
_STOPS = ".?!。？！，"


def spoken(tier: str) -> list[str]:
    """The words and punctuation that %mor describes: replacements made, retracings and noises left out.

    >>> spoken("&-um <I want> [/] I wanna [: want to] go (be)cause xxx !")
    ['I', 'want', 'to', 'go', 'because', '!']
    """
    forms: list[str] = []
    groups: list[int] = []
    scope = 0  # where the word or <group> that a following [code] speaks of begins
    for element in _ELEMENT.findall(_TIME_MARK.sub(" ", tier)):
        if element == "<":
            groups.append(len(forms))
            if len(groups) > DEEPEST:
                raise InputError(f"<groups> are nested more than {DEEPEST} deep")
        elif element == ">":
            if not groups:
                raise InputError("a > closes no <")
            scope = groups.pop()
        elif element in ("[", "]"):
            raise InputError("a [ is never closed" if element == "[" else "a ] closes no [")
        elif element in _RETRACINGS:
            del forms[scope:]
        elif _REPLACEMENT.match(element):
            forms[scope:] = [form for word in element[2:-1].split() for form in _forms(word)]
        elif element[0] != "[":
            scope = len(forms)
            forms += _forms(element)
    if groups:
        raise InputError("a < is never closed")
    return forms


@lru_cache(maxsize=1 << 16)
def _forms(element: str) -> tuple[str, ...]:
    if _TERMINATOR.fullmatch(element):
        return (element,)
    if element in _LINKERS or _PAUSE.fullmatch(element):
        return ()
    body = element.rstrip(_STOPS)  # people often type no space before the terminator
    stop = element[len(body) :]
    if body.endswith(("+/", "+//", "+")):
        body, plus, marks = body.rpartition("+")
        stop = plus + marks + stop if stop else ""
    word = _PROSODY.sub("", body.partition("@")[0].partition("$")[0])
    silent = word.startswith(("&", "0")) or word.lower() in _UNINTELLIGIBLE
    return tuple(form for form in ("" if silent else word, stop) if form)
