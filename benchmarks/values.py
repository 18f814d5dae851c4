"""How often all the values of the meant action are right, beside CRFsuite, and what a turn costs.

python benchmarks/values.py ../shared/requests [--semantic]
"""

import argparse
import json
import tempfile
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import fmean

import pycrfsuite

from langgame.encoding.shared import shared_encoder
from langgame.parser.values.reader import Utterance, ValueReader
from langgame.parser.values.words import cut
from langgame.protocol.slots import Text

# The settings were chosen on snips and xsid, which are one family. hwu64 is held out.
# Those for the encoder's vectors were chosen on xsid alone.
FILES = ["hwu64", "snips", "xsid-en", "xsid-de", "xsid-tr", "xsid-ar", "xsid-zh"]
CLAIMS = [0.0, 0.3, 0.5, 0.7, 0.9, 0.97, 1.01]


def load(path):
    """Return a file's turns, and each action's slots: all that the file gives it, each optional."""
    lines = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    turns = [(line["utterance"], line["action"]["intent"], line["values"]) for line in lines]
    slots = defaultdict(dict)
    for _, action, values in turns:
        slots[action].update(dict.fromkeys(values, Text(required=False)))
    return turns, slots


def enciphered(turns):
    """The same turns in a language that no encoder knows. Letters are swapped, and keep their case."""
    letters = sorted({letter.lower()[0] for text, _, _ in turns for letter in text if letter.isalpha()})
    swapped = dict(zip(letters, Random(0).sample(letters, len(letters)), strict=True))
    cipher = str.maketrans({old.upper()[0]: new.upper()[0] for old, new in swapped.items()} | swapped)
    return [
        (text.translate(cipher), action, {name: value.translate(cipher) for name, value in values.items()})
        for text, action, values in turns
    ]


def token_vectors(text, semantic):
    return shared_encoder().encode_with_tokens(text)[1] if semantic else b""


def play(turns, slots, semantic):
    """Return each turn's first probability, and the place of the meant values among five readings."""
    reader = ValueReader()
    results = []
    for text, action, values in turns:
        utterance = Utterance(text, token_vectors(text, semantic))
        readings = reader.read(utterance, action, slots[action], most=5)
        offered = [reading.values for reading in readings]
        results.append((readings[0].probability, offered.index(values) if values in offered else None))
        reader.learn(utterance, action, slots[action], values)
    return results


def peer_features(words, action):
    padded = ["<s>", "<s>", *words.folded, "</s>", "</s>"]
    rows = []
    for at, word in enumerate(words.folded):
        typed = words.typed((at, at + 1))
        row = ["bias", f"action={action}", f"action+word={action} {word}"]
        row += [f"shape={typed.istitle()} {typed.isupper()} {typed.isdigit()} {typed.isalpha()}"]
        row += [f"word{offset}={padded[at + 2 + offset]}" for offset in range(-2, 3)]
        row += [f"prefix={word[:size]}" for size in (2, 3)] + [f"suffix={word[-size:]}" for size in (2, 3)]
        rows.append(row)
    return rows


def peer_tags(words, values):
    tags = ["O"] * len(words.folded)
    for name, value in sorted(values.items(), key=lambda item: -len(item[1])):
        for start, end in words.find(value):
            if set(tags[start:end]) == {"O"}:
                tags[start:end] = [f"B{name}"] + [f"I{name}"] * (end - start - 1)
                break
    return tags


def peer_values(words, tags, slots):
    """Take the first run of tags for each of the action's own slots."""
    values = {}
    start = 0
    for end in range(1, len(tags) + 1):
        name = tags[start][1:]
        if end == len(tags) or tags[end] != f"I{name}":
            if name in slots:
                values.setdefault(name, words.typed((start, end)))
            start = end
    return values


def play_peer(turns, slots):
    """Return the percent right for CRFsuite, retrained every 10 turns, and every 50 after the 100th."""
    trainer = pycrfsuite.Trainer(params={"c1": 0.0, "c2": 0.01, "max_iterations": 50}, verbose=False)
    tagger = None
    right = 0
    with tempfile.TemporaryDirectory() as folder:
        for played, (text, action, values) in enumerate(turns, 1):
            words = cut(text)
            features = peer_features(words, action)
            right += values == (peer_values(words, tagger.tag(features), slots[action]) if tagger else {})
            trainer.append(features, peer_tags(words, values))
            if played % (10 if played <= 100 else 50) == 0:
                trainer.train(f"{folder}/{played}")
                tagger = pycrfsuite.Tagger()
                tagger.open(f"{folder}/{played}")
    return 100 * right / len(turns)


def cost(files, semantic):
    """Print the CPU time of reading three actions and learning one, in a game that never repeats a value."""
    turns, slots = files["xsid-en"]
    reader = ValueReader()
    seconds = []
    for turn in range(10_000):
        text, action, values = turns[turn % len(turns)]
        if values:
            name, value = next(iter(values.items()))
            text = text.replace(value, f"{value} {turn}")
            values = {**values, name: f"{value} {turn}"}
        tokens = token_vectors(text, semantic)
        started = time.process_time()
        utterance = Utterance(text, tokens)
        for other in (action, turns[turn % 601][1], turns[turn % 499][1]):
            reader.read(utterance, other, slots[other])
        reader.learn(utterance, action, slots[action], values)
        seconds.append(time.process_time() - started)
        if turn + 1 in (1_000, 10_000):
            milliseconds = 1000 * fmean(seconds[-500:])
            print(f"turn {turn + 1}: {milliseconds:.2f} ms, {reader.nbytes / 1e6:.1f} MB")


def row(name, cells):
    print("|", " | ".join([name, *(f"{cell:.1f}" for cell in [*cells, fmean(cells)])]), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--no-peer", action="store_true", help="skip CRFsuite, which takes minutes")
    parser.add_argument("--semantic", action="store_true", help="read with the encoder's token vectors")
    options = parser.parse_args()
    files = {name: load(options.folder / f"{name}.jsonl") for name in FILES}
    played = [play(*file, options.semantic) for file in files.values()]
    print("| |", " | ".join(FILES), "| Mean |")
    row("first reading", [100 * fmean(place == 0 for _, place in results) for results in played])
    row("first five", [100 * fmean(place is not None for _, place in results) for results in played])
    ciphers = [play(enciphered(turns), slots, options.semantic) for turns, slots in files.values()]
    row("under a cipher", [100 * fmean(place == 0 for _, place in results) for results in ciphers])
    for name, games in (("held out", played[:1]), ("development", played[1:])):
        for low, high in pairwise(CLAIMS):
            if band := [
                (claim, place == 0) for game in games for claim, place in game if low <= claim < high
            ]:
                claimed, right = map(fmean, zip(*band, strict=True))
                print(f"{name}: {len(band)} turns claimed {claimed:.2f}, and {right:.2f} were right")
    cost(files, options.semantic)
    if not options.no_peer:
        row("CRFsuite", [play_peer(*file) for file in files.values()])


if __name__ == "__main__":
    main()
