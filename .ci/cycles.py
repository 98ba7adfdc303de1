#!/usr/bin/env python3
"""Fails where the source files of a crate import each other in a cycle.

    cycles.py CRATE_FOLDER...

A file depends on each module that it names by `crate::`, `super::` or `self::`, and on each of its own
child modules that it uses. Tests are left out.
"""

import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Module = tuple[str, ...]


def leaves(tree: str) -> list[str]:
    """Expands a `use` tree such as `a::{b, c::{d}}` into plain paths."""
    while group := re.search(r"((?:\w+::)+)\{([^{}]*)\}", tree):
        items = ",".join(group[1] + item for item in group[2].split(",") if item)
        tree = tree[: group.start()] + items + tree[group.end() :]
    return tree.split(",")


def imports(module: Module, text: str, modules: set[Module]) -> set[Module]:
    text = re.sub(r"//.*|\$crate::", "", text.split("#[cfg(test)]\nmod tests {")[0])
    trees = [re.sub(r"\s+as\s+\w+|\s", "", tree) for tree in re.findall(r"\buse ([^;]+);", text)]
    inline = re.findall(r"(?<![\w:])(?:\w+::)+\w+", re.sub(r"\buse [^;]+;", "", text))
    found = set()
    for path in [*inline, *(leaf for tree in trees for leaf in leaves(tree))]:
        parts = path.split("::")
        if parts[0] not in ("crate", "super", "self") and (*module, parts[0]) not in modules:
            continue
        target = module
        for part in parts:
            step = {"crate": (), "super": target[:-1], "self": target}.get(part, (*target, part))
            if step not in modules:
                break
            target = step
        found.add(target)
    return found - {module}


def cycle_in(crate: Path) -> list[Module]:
    files = {}
    for file in (crate / "src").rglob("*.rs"):
        parts = file.relative_to(crate / "src").with_suffix("").parts
        if parts[-1] != "tests" and parts[0] != "bin":
            files[parts[:-1] if parts[-1] in ("mod", "lib", "main") else parts] = file
    graph = {module: imports(module, file.read_text(), set(files)) for module, file in files.items()}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


def main() -> int:
    cycles = {crate: cycle for crate in sys.argv[1:] if (cycle := cycle_in(Path(crate)))}
    for crate, cycle in cycles.items():
        print(f"{crate}: " + " -> ".join("::".join(module) or "crate" for module in cycle))
    return int(bool(cycles))


if __name__ == "__main__":
    sys.exit(main())
