"""Makes docs/options.md from the library's option tables."""

import collections

from pages import PAGES, keep_current, table
from tropism.options import Options, algorithms


def defaults_by_option():
    """A name with another meaning or range elsewhere is another option."""
    found = collections.defaultdict(dict)
    for algorithm in algorithms():
        for info in Options(algorithm).describe():
            found[info.name, info.help, info.accepts][algorithm] = info.default
    return found


def default_text(defaults):
    """The commonest, and then who has another."""
    holders = collections.defaultdict(list)
    for algorithm, default in defaults.items():
        holders[default].append(algorithm)
    usual, *others = sorted(holders, key=lambda default: -len(holders[default]))
    return "; ".join([f"`{usual}`", *(f"`{x}` in {', '.join(holders[x])}" for x in others)])


def holders_text(holders):
    others = [algorithm for algorithm in algorithms() if algorithm not in holders]
    if not others:
        return "all"
    return f"all but {', '.join(others)}" if 2 * len(others) < len(holders) else ", ".join(holders)


def reference():
    rows = [
        [f"`{name}`", f"{meaning}. Takes {accepts}.", default_text(found), holders_text(found)]
        for (name, meaning, accepts), found in sorted(defaults_by_option().items())
    ]
    return table(["option", "meaning", "default", "algorithms"], rows)


def test_the_reference_is_current():
    keep_current(PAGES["options"], __file__, reference())
