"""Writes src/language/text/simplified.bin from OpenCC's table of Simplified forms (Apache-2.0)."""

import struct
from importlib.resources import files
from pathlib import Path

TARGET = Path(__file__).parents[3] / "src/language/text/simplified.bin"


def main() -> None:
    table = (files("opencc") / "dictionary/TSCharacters.txt").read_text(encoding="utf-8")
    pairs = {ord(row[0]): ord(row[1]) for row in map(str.split, table.splitlines())}
    # Regional spellings that the table leaves alone, though readers take them for the same word.
    pairs |= {ord(old): ord(new) for old, new in ("妳你", "裡里", "著着", "帳账", "帐账")}
    pairs = {old: pairs.get(new, new) for old, new in pairs.items()}
    kept = sorted((old, new) for old, new in pairs.items() if old != new and max(old, new) <= 0xFFFF)
    TARGET.write_bytes(
        struct.pack(f"<{2 * len(kept)}H", *(old for old, _ in kept), *(new for _, new in kept))
    )


if __name__ == "__main__":
    main()
