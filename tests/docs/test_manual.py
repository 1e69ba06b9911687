"""The manual against the program: its commands and examples run, and its pages are current."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
DOCS = PROJECT / "docs"
PAGES = [*PROJECT.glob("*.md"), PROJECT / "data" / "README.md", *DOCS.rglob("*.md")]

EXAMPLE = re.compile(
    r"^    (?P<command>cortimap [^\n]+)"
    r"|Save it as `(?P<name>[^`]+)`:\s+```\w+\n(?P<contents>.*?)^```"
    r"|^```python\n(?P<python>.*?)^```",
    re.MULTILINE | re.DOTALL,
)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/real-maps.md",
        *(f"docs/{x}.md" for x in ("tutorial", "log-format", "python", "own-code", "physiology")),
    ],
)
@pytest.mark.usefixtures("imaging_files")
def test_a_page_can_be_followed_as_it_is_written(page, cortimap, tmp_path):
    (tmp_path / "data").symlink_to(PROJECT / "data")
    path = f"{cortimap.path.parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "MPLBACKEND": "agg"}
    environment["PYTHONPATH"] = str(cortimap.path.parent / "python")
    examples = list(EXAMPLE.finditer((PROJECT / page).read_text()))
    assert len(examples) >= 3
    for example in examples:
        if example["name"]:
            (tmp_path / example["name"]).write_text(example["contents"])
            continue
        program = "bash" if example["command"] else sys.executable
        result = subprocess.run(
            [program, "-c", example["command"] or example["python"]],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        assert result.returncode == 0, f"{example[0]}\n{result.stdout}{result.stderr}"


def test_the_generated_pages_are_current():
    command = [sys.executable, PROJECT / "scripts" / "manual.py", "--check"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_gallery_has_every_model_and_shipped_config(cortimap):
    gallery = "".join(page.read_text() for page in (DOCS / "gallery").glob("*.md"))
    models = re.findall(r"^  (\w+)", cortimap("list").stdout.split("\n\n")[0], re.MULTILINE)
    assert models
    assert [name for name in models if f"<!-- generated: science {name} -->" not in gallery] == []
    configs = [path.stem for path in (PROJECT / "configs").rglob("*.toml")]
    assert [name for name in configs if f"`{name}`" not in gallery] == []


def outside_code_blocks(page):
    return re.sub(r"^```.*?^```|^    [^\n]*", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", outside_code_blocks(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each relative link and picture."""
    for address in re.findall(r'(?:\]\(|src=")([^\s")]+)', outside_code_blocks(page)):
        if not re.match(r"\w+:", address):
            name, _, anchor = address.partition("#")
            yield (page.parent / name).resolve() if name else page, anchor


def test_every_relative_link_resolves():
    broken = [
        f"{page.relative_to(PROJECT)}: {os.path.relpath(target, page.parent)}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken, "\n".join(broken)


def test_every_page_and_picture_is_linked():
    linked = {target for page in PAGES for target, _ in links(page) if target != page}
    assert {*DOCS.rglob("*.md"), *DOCS.rglob("*.png")} - linked == set()
