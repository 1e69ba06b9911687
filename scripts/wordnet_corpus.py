"""Makes data/wordnet_topics.csv from WordNet 3.0, as `scripts/packages corpus` installs it.

    python3 scripts/wordnet_corpus.py /usr/share/wordnet/data.noun data/wordnet_topics.csv

A document is the definitions of one noun and of the kinds below it. Its topic is the lexicographer
file that they share.
"""

import argparse
import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TOPICS = {
    5: "animal",
    6: "artifact",
    8: "body",
    13: "food",
    18: "person",
    20: "plant",
    26: "state",
    27: "substance",
}
DEFINITIONS = range(12, 31)  # in a document
DOCUMENTS = 50  # of each topic, at most


@dataclass(frozen=True)
class Synset:
    name: str
    lexicographer_file: int
    hyponyms: list[str]
    definition: str


def read_synsets(path: Path) -> dict[str, Synset]:
    synsets = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith(" "):  # the licence
            continue
        head, gloss = line.split(" | ", 1)
        fields = head.split()
        hyponyms = [fields[i + 1] for i, field in enumerate(fields) if field == "~"]
        definition = gloss.split('"')[0].strip(" ;:")  # without the examples
        name = fields[4].replace("_", " ")
        synsets[fields[0]] = Synset(name, int(fields[1]), hyponyms, definition)
    return synsets


def subtree(synsets: dict[str, Synset], root: str) -> Iterator[str]:
    yield root
    for child in synsets[root].hyponyms:
        if synsets[child].lexicographer_file == synsets[root].lexicographer_file:
            yield from subtree(synsets, child)


def documents(synsets: dict[str, Synset], lexicographer_file: int) -> list[list[str]]:
    """Subtrees of a fit size that share no synset, spread evenly over the file."""
    used: set[str] = set()
    found = []
    for offset, synset in synsets.items():
        if synset.lexicographer_file != lexicographer_file:
            continue
        members = list(dict.fromkeys(subtree(synsets, offset)))
        if len(members) in DEFINITIONS and used.isdisjoint(members):
            used.update(members)
            found.append(members)
    count = min(DOCUMENTS, len(found))
    return [found[i * len(found) // count] for i in range(count)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nouns", type=Path, help="WordNet's data.noun")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    synsets = read_synsets(arguments.nouns)
    with arguments.output.open("w", encoding="utf-8", newline="") as output:
        writer = csv.writer(output, lineterminator="\n")
        writer.writerow(["name", "topic", "text"])
        for lexicographer_file, topic in TOPICS.items():
            for members in documents(synsets, lexicographer_file):
                text = ". ".join(synsets[member].definition for member in members)
                writer.writerow([synsets[members[0]].name, topic, text])


if __name__ == "__main__":
    main()
