"""Fine-tunes the teacher, and has it label public and rewritten text for fit.py, which gives the commands."""

import argparse
import pickle
import random
from pathlib import Path

import torch
from meanings import ROOT, common_words
from messages import Message
from mixture import Corpus
from teacher import Teacher
from unlabelled import Rewriter

EPOCHS = 3
# How many messages of each public set an epoch of the teacher's sees, and how many it then labels.
SAMPLES = {"msc": 1200, "longmemeval": 300, "ifeval": 136, "roles": 34, "chinese": 100}
LABELLED = {"msc": 7000, "longmemeval": 6000, "chinese": 1500}
# Each written message is rewritten this many times.
REWRITES = 3


def label(teacher: Teacher, corpus: Corpus, cache: Path) -> list[Message]:
    labelled = teacher.label([each for name, size in LABELLED.items() for each in corpus.sample(name, size)])
    words, rng = common_words(), random.Random(1)
    for language, varier in corpus.variers.items():
        own = [word for word, known in words if known == language]
        if language != "ja":
            rewriter = Rewriter(own, cache, rng)
            for _ in range(REWRITES):
                labelled += teacher.label([rewriter.rewritten(message) for message in varier.messages])
    return labelled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, default=ROOT / "target/teachers")
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    corpus, teacher = Corpus(args.data, lengthen=0.3), Teacher()
    teacher.fit((corpus.epoch(SAMPLES) for _ in range(EPOCHS)), EPOCHS)
    (args.cache / "labelled.pickle").write_bytes(pickle.dumps(label(teacher, corpus, args.cache)))


if __name__ == "__main__":
    main()
