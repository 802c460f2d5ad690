"""Fits src/memory/recall/ranker.bin on the features that the Rust code computes,
and prints cross-validated figures, then those on the sets that are for scoring alone.

cargo build --release --example recall-features
python scripts/train/recall/ranker.py DATA target/release/examples/recall-features
"""

import argparse
import json
import subprocess
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from case import FOLDS, Case, Question
from cases import all_cases, ifeval
from network import Array, Network
from numpy.typing import NDArray
from scored import scored_cases

ROOT = Path(__file__).parents[3]
MODES = ["lexical", "table", "given"]
FEATURES = 71
# Each set's share of the batches.
ORDER_SETS = {
    "longmemeval": 3,
    "long chat": 2,
    "friends": 2.5,
    "friends unnamed": 0.5,
    "notes": 1.5,
    "kdconv": 0.3,
    "wordy": 0.5,
    "everyday": 0.7,
}
# The judge sees how well a message matches, but not who said it, how or when: those would only tell it
# which set a question came from.
JUDGE_IGNORES = [5, 39, 40, 43, 44, 45, 46, *range(49, 57), 60, 67, 68, 70]
# Requests with a shared frame look much like true matches, and must not outweigh them.
JUDGE_WEIGHTS = {"unrelated frame": 0.4, "restated": 2}
# The share of unrelated prompts that may get a passage.
FALSE_ALARMS = 0.025

# The figures of each search, by mode and set.
Figures = dict[tuple[int, str], list[dict[str, float]]]


@dataclass
class Search:
    question: Question
    mode: int  # the one used, which is lexical when the table does not know the question's words
    features: Array
    allowance: Array
    threads: NDArray[np.int64]
    gold: NDArray[np.bool_]
    in_gold_thread: NDArray[np.bool_]

    def order(self, network: Network) -> NDArray[np.int64]:
        scores = network(self.features)
        return np.argsort(-(scores + 1000 * (scores.max(initial=-1e9) - scores < self.allowance)))


def run(tool: str, cases: list[Case]) -> list[list[Search]]:
    """Every question's search, for each mode asked for."""
    lines = [{"messages": c.messages, "questions": [(q.at, q.text) for q in c.questions]} for c in cases]
    text = "\n".join(json.dumps(line, ensure_ascii=False) for line in lines).encode(errors="replace")
    output = subprocess.run(
        [tool, ROOT / "assets/embeddings.bin"], input=text, stdout=subprocess.PIPE, check=True
    )
    rows = np.frombuffer(output.stdout, "<f4").reshape(-1, 5 + FEATURES)
    asked = [(np.array([m.thread for m in case.messages]), q) for case in cases for q in case.questions]
    edges = np.searchsorted(rows[:, 0] * 3 + rows[:, 1], np.arange(3 * len(asked) + 1))
    searches: list[list[Search]] = [[] for _ in MODES]
    for i, found in enumerate(np.split(rows, edges[1:-1])):
        (threads, question), docs = asked[i // 3], found[:, 3].astype(int)
        gold, near = np.isin(docs, list(question.gold)), np.isin(threads[docs], list(question.threads))
        mode = int(found[0, 2]) if len(found) else i % 3
        searches[i % 3].append(Search(question, mode, found[:, 5:], found[:, 4], threads[docs], gold, near))
    return searches


def odds_by_set(searches: list[Search], shares: dict[str, float]) -> NDArray[np.float64]:
    sizes = Counter(search.question.source for search in searches)
    odds = np.array([shares[search.question.source] / sizes[search.question.source] for search in searches])
    return odds / odds.sum()


def order_slope(search: Search, scores: Array) -> Array:
    """Each gold message should beat all that are not gold, and each gold thread all the other threads."""
    odds = np.exp(scores - scores.max()) + 1e-20
    slope = np.zeros_like(scores)
    groups = search.threads == np.array(list(search.question.threads))[:, None]
    for own, rivals in (
        (np.flatnonzero(search.gold)[:, None] == np.arange(len(odds)), ~search.gold),
        (groups[groups.any(1)], ~search.in_gold_thread),
    ):
        if len(own):
            mass, against = own @ odds, odds @ rivals
            total = (mass + against) * len(own)
            slope += odds * (rivals * (1 / total).sum() - (against / (mass * total)) @ own)
    return slope


def fit_order(searches: list[Search]) -> Network:
    searches = [search for search in searches if search.question.source in ORDER_SETS and search.gold.any()]
    network = Network(np.vstack([s.features for s in searches[::5]]), np.ones(FEATURES, np.float32), seed=0)
    odds = odds_by_set(searches, ORDER_SETS)

    def batch() -> tuple[Array, Callable[[Array], Array]]:
        chosen = [searches[i] for i in network.rng.choice(len(searches), 32, p=odds)]
        edges = np.cumsum([len(search.gold) for search in chosen])[:-1]

        def slope(scores: Array) -> Array:
            return np.concatenate(list(map(order_slope, chosen, np.split(scores, edges)))) / len(chosen)

        return np.vstack([search.features for search in chosen]), slope

    network.fit(batch, steps=500, decay=0.02)
    return network


def fit_judge(searches: list[Search], order: Network) -> Network:
    """Gold messages near the top are relevant; unrelated searches and the rest of a tiny vault are not."""
    features, labels, sets = [], [], []
    for search in searches:
        name = search.question.source
        for i in search.order(order)[:3]:
            if search.gold[i] or name.startswith("unrelated") or name in ("tiny", "everyday"):
                features.append(search.features[i])
                labels.append(search.gold[i])
                sets.append((name, search.gold[i]))
    rows, wanted, sizes = np.array(features), np.array(labels, np.float32), Counter(sets)
    odds = np.array([sizes[key] ** -0.7 * JUDGE_WEIGHTS.get(key[0], 1) for key in sets])
    odds /= np.where(wanted, odds @ wanted, odds @ (1 - wanted)) * 2
    network = Network(rows, (~np.isin(np.arange(FEATURES), JUDGE_IGNORES)).astype(np.float32), seed=1)

    def batch() -> tuple[Array, Callable[[Array], Array]]:
        chosen = network.rng.choice(len(rows), 256, p=odds)
        return rows[chosen], lambda scores: (0.5 + np.tanh(scores / 2) / 2 - wanted[chosen]) / len(chosen)

    network.fit(batch, steps=600, decay=0.002)
    unrelated = [search for search in searches if search.question.source == "unrelated ifeval"]
    peaks = [network(s.features[s.order(order)[:3]]).max() if len(s.gold) else -99 for s in unrelated]
    network.shift(-max(float(np.quantile(peaks, 1 - FALSE_ALARMS)), 0))
    return network


def fit(searches: list[list[Search]], mode: int, without: int | None) -> tuple[Network, Network]:
    kept = [search for search in searches[mode] if search.mode == mode and search.question.fold != without]
    order = fit_order(kept)
    return order, fit_judge(kept, order)


def measure(search: Search, order: Network, judge: Network) -> dict[str, float]:
    ranked, question = search.order(order), search.question
    first = ranked[:3]
    added = bool((judge(search.features[first]) > 0).any() or np.isinf(search.allowance).any())
    if not question.threads:
        return {"added": added}
    threads = list(dict.fromkeys(search.threads[ranked]))
    return {
        "hit@1": search.in_gold_thread[ranked[:1]].sum(),
        "all@5": question.threads <= set(threads[:5]),
        "recall@10": search.gold[ranked[:10]].sum() / max(len(question.gold), 1),
        "added": added,
        "gold added": added and search.gold[ranked[:5]].any(),
    }


def cross_validate(searches: list[list[Search]], modes: list[int]) -> None:
    figures: Figures = defaultdict(list)
    for fold in range(FOLDS):
        networks = {mode: fit(searches, mode, fold) for mode in modes}
        for mode in modes:
            for search in (search for search in searches[mode] if search.question.fold == fold):
                found = measure(search, *networks.get(search.mode, networks[mode]))
                figures[mode, search.question.source].append(found)
    report(figures)


def score(searches: list[list[Search]], networks: list[tuple[Network, Network]]) -> None:
    figures: Figures = defaultdict(list)
    for mode, asked in enumerate(searches):
        for search in asked:
            figures[mode, search.question.source].append(measure(search, *networks[search.mode]))
    report(figures)


def report(figures: Figures) -> None:
    for (mode, name), rows in sorted(figures.items()):
        means = "  ".join(f"{key} {100 * np.mean([row[key] for row in rows]):.1f}" for key in rows[0])
        print(f"{MODES[mode]:8}{name:19}{len(rows):5}  {means}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("tool")
    args = parser.parse_args()
    searches = run(args.tool, all_cases(args.data))
    networks = [fit(searches, mode, None) for mode in range(len(MODES))]
    (ROOT / "src/memory/recall/ranker.bin").write_bytes(
        b"".join(n.encode() for pair in networks for n in pair)
    )
    cross_validate(searches, list(range(len(MODES))))
    score(run(args.tool, scored_cases(args.data, ifeval(args.data))), networks)


if __name__ == "__main__":
    main()
