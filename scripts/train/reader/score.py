"""Scores a reader on text that it was not fitted on, through the Rust code that ships.

python scripts/train/reader/score.py DATA target/release/examples/reader-tool bench/talk/clauses-1.json
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import public
from messages import HERE, clauses, plain

Test = Callable[[dict[str, Any]], bool]


def kept(clause: dict[str, Any]) -> bool:
    return bool(clause["keep"] > 0.5)


def instruction(clause: dict[str, Any]) -> bool:
    return bool(clause["instruction"] > 0.5)


def lasting(clause: dict[str, Any]) -> bool:
    return instruction(clause) and clause["limited"] <= 0.5


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("tool")
    parser.add_argument("talk", type=Path)
    parser.add_argument("--reader", type=Path, default=HERE.parents[2] / "assets/reader.bin")
    parser.add_argument("--misses", action="store_true", help="print each message that is misread")
    args = parser.parse_args()

    def share(name: str, texts: list[str], test: Test, wanted: bool = True) -> None:
        read = clauses(args.tool, args.reader, [plain(text) for text in texts])
        print(f"{name}: {sum(any(map(test, each)) for each in read)} of {len(texts)}")
        for each in read:
            if args.misses and any(map(test, each)) != wanted:
                marked = (
                    "{{{keep:.2f} {instruction:.2f} {limited:.2f} {not_own:.2f}}}{text:.110}".format(**c)
                    for c in each
                    if wanted or test(c)
                )
                print("   ", *marked)

    talk = json.loads(args.talk.read_text(encoding="utf-8"))
    share("facts kept", talk["facts"], kept)
    share("facts said in passing, kept", [row["said"] for row in talk["details"]], kept)
    share("passing remarks kept", talk["passing"], kept, False)
    share("instructions found", talk["lasting"] + talk["limited"], instruction)
    share("lasting instructions taken as lasting", talk["lasting"], lasting)
    share("limited instructions taken as lasting", talk["limited"], lasting, False)
    share("one-off requests taken as instructions", talk["once"], instruction, False)
    others = [text for kind in ("facts", "passing", "lasting", "limited", "once") for text in talk[kind]]
    share(
        "any of those taken as a wish to forget",
        others,
        lambda c: max(c["forget"], c["off_record"]) > 0.5,
        False,
    )

    statements = json.loads((args.data / "facts/statements.json").read_text(encoding="utf-8"))
    facts, rules, negatives = (
        [row["text"] for row in statements[kind]] for kind in ("facts", "rules", "negatives")
    )
    share("statements.json: facts kept", facts, kept)
    share("statements.json: instructions found", rules, instruction)
    share("statements.json: others kept or found", negatives, lambda c: kept(c) or instruction(c), False)

    prompts = public.ifeval_prompts(args.data, held_out=True)
    share("IFEval prompts with a kept clause", prompts, kept, False)
    share("IFEval prompts with an instruction", prompts, instruction, False)
    share("Chinese role prompts found", public.role_prompts(args.data, held_out=True), instruction)

    turns = list(public.msc_turns(args.data, held_out=True))
    read = clauses(args.tool, args.reader, [plain(text, before) for text, before, _ in turns])
    found = [fact for (_, _, fact), each in zip(turns, read, strict=True) if any(map(kept, each))]
    recall, precision = sum(found) / sum(fact for _, _, fact in turns), sum(found) / len(found)
    print(f"MSC, {len(turns)} turns: {recall:.1%} kept at {precision:.1%} precision")


if __name__ == "__main__":
    main()
