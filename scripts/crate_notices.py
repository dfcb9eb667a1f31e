"""Write CRATES.md: the licence notices of the crates that are linked into the wheel.

python scripts/crate_notices.py
"""

from __future__ import annotations

import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
#: Those of the released wheels.
PLATFORMS = [
    f"{cpu}-{system}" for cpu in ("x86_64", "aarch64") for system in ("unknown-linux-gnu", "apple-darwin")
] + ["x86_64-pc-windows-msvc"]


def linked_crates() -> list[dict[str, Any]]:
    """The binding's dependencies at any depth, without those that only run at build time."""
    command = ["cargo", "metadata", "--locked", "--format-version=1"]
    command += [f"--filter-platform={platform}" for platform in PLATFORMS]
    metadata = json.loads(subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout)
    packages = {package["id"]: package for package in metadata["packages"]}
    edges = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}
    reached = [id for id, package in packages.items() if package["name"] == "deprs-python"]
    for id in reached:
        for edge in edges[id]:
            is_macro = any("proc-macro" in target["kind"] for target in packages[edge["pkg"]]["targets"])
            is_normal = any(kind["kind"] is None for kind in edge["dep_kinds"])
            if is_normal and not is_macro and edge["pkg"] not in reached:
                reached.append(edge["pkg"])
    return sorted((packages[id] for id in reached if packages[id]["source"]), key=lambda crate: crate["id"])


def notices(crate: dict[str, Any]) -> list[str]:
    """Where a crate offers MIT as a choice, it is taken under that."""
    files = sorted(Path(crate["manifest_path"]).parent.iterdir())
    files = [file for file in files if file.is_file() and re.match("licen[cs]e|copy|notice", file.name, re.I)]
    if "AND" not in crate["license"] and any("mit" in file.name.lower() for file in files):
        files = [file for file in files if re.search("mit|notice|copyright", file.name, re.I)]
    return [file.read_text("utf-8").strip() for file in files]


def main() -> None:
    lines = [
        "# Crates in the wheel\n",
        "The extension module also holds parts of Rust's standard library (MIT OR Apache-2.0).",
        "`scripts/crate_notices.py` writes this file.\n",
        "| Crate | Licence | Authors or source |\n| --- | --- | --- |",
    ]
    users = defaultdict(list)
    for crate in linked_crates():
        authors = ", ".join(author.partition(" <")[0] for author in crate["authors"]) or crate["repository"]
        lines.append(f"| {crate['name']} {crate['version']} | {crate['license']} | {authors} |")
        for text in notices(crate):
            users[text].append(crate["name"])
    lines += [f"\n## {', '.join(names)}\n\n````text\n{text}\n````" for text, names in users.items()]
    (ROOT / "CRATES.md").write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()
