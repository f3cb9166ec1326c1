"""The README and the pages of docs/, as the tests read them."""

import itertools
import os
import re
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]
PAGES = {path.stem: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
FILE_NAME = re.compile(r"(?:#|/\*) ([\w./-]+\.\w+)(?: \*/)?\n")


class Block(NamedTuple):
    language: str
    text: str
    line: int
    is_run: bool  # Unless it follows <!-- Not run: why. -->.

    @property
    def file(self):
        """A block whose first line is a comment with only a file's name is that file."""
        match = FILE_NAME.match(self.text)
        return match and match[1]


def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def blocks(page):
    tokens = _tokens(page)
    return [
        Block(token.info, token.content, token.map[0] + 1, "<!-- Not run: " not in before.content)
        for before, token in itertools.pairwise(tokens)
        if token.type in ("fence", "code_block")
    ]


def _inline(page):
    return [child for token in _tokens(page) for child in token.children or []]


def code_in_prose(page):
    return [token.content for token in _inline(page) if token.type == "code_inline"]


def links(page):
    """Where its links and pictures lead."""
    found = (token.attrs.get("href") or token.attrs.get("src") for token in _inline(page))
    return [target for target in found if target]


def anchors(page):
    """Those that GitHub gives its headings."""
    tokens = _tokens(page)
    titles = [tokens[i + 1].content for i, t in enumerate(tokens) if t.type == "heading_open"]
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def table(heading, rows):
    lines = [heading, ["---"] * len(heading), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def keep_current(page, maker, text):
    """Fails unless the part of a page that the test file `maker` writes is this text.

    With TROPISM_REWRITE_DOCS=1 it is rewritten instead.
    """
    start = f"<!-- Made by {Path(maker).resolve().relative_to(ROOT)} -->\n\n"
    end = "\n<!-- Made up to here -->\n"
    before, rest = page.read_text().split(start)
    made, after = rest.split(end)
    if os.environ.get("TROPISM_REWRITE_DOCS"):
        page.write_text(before + start + text + end + after)
    else:
        assert made == text, f"{page.name} is stale; run this test with TROPISM_REWRITE_DOCS=1"
