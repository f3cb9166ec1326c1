"""The public interface as lines of fact, and its listings in tests/interface.

Run as a script, by `make interface`, it writes the listings again. Without --allow-breaks it leaves
alone one that would lose a line.
"""

import argparse
import dataclasses
import inspect
import json
import re
import subprocess
import sys
from pathlib import Path

import tropism

ROOT = Path(__file__).resolve().parents[2]
LISTINGS = ROOT / "tests/interface"
COMMAND, PGTUNE = ROOT / "build/tropism", ROOT / "build/tropism-pgtune"

# "FACT, in: a b" stands for "FACT, in: a" and "FACT, in: b".
AMONG = ", in: "


def output_of(*words, stdin=""):
    return subprocess.run(words, input=stdin, capture_output=True, text=True, check=True).stdout


def ask(*words):
    return json.loads(output_of(COMMAND, *words, "--json"))


def c_type(node):
    return re.sub(r"\b_Bool\b", "bool", node["type"]["qualType"])


def record_facts(name, record):
    """The order and types of its fields fix a layout on every platform."""
    members = record.get("inner", [])
    fields = [(i, node) for i, node in enumerate(members) if node["kind"] == "FieldDecl"]
    attributes = [f", {node['kind']}" for node in members if node["kind"].endswith("Attr")]
    yield f"{record['tagUsed']} {name} has {len(fields)} fields{''.join(attributes)}"
    for place, (i, field) in enumerate(fields):
        kind = c_type(field)
        if "(unnamed" in kind:
            kind = members[i - 1]["tagUsed"]
            yield from record_facts(f"{name}.{field['name']}", members[i - 1])
        yield f"{name} field {place}, {field['name']}: {kind}"


def enum_facts(name, enum):
    value = -1
    for constant in enum["inner"]:
        given = constant.get("inner", [{}])[0]
        while given.get("kind") == "ImplicitCastExpr":
            given = given["inner"][0]
        value = int(given.get("value", value + 1))
        yield f"{name} {constant['name']} = {value}"


def declaration_facts(node, following):
    """The typedef that follows a struct or an enum without a tag gives it its name."""
    is_named_next = following.get("kind") == "TypedefDecl" and (
        following["inner"][0].get("ownedTagDecl", {}).get("id") == node["id"]
    )
    name = node.get("name") or (following["name"] if is_named_next else "")
    if node["kind"] == "EnumDecl":
        yield from (fact for fact in enum_facts(name or "enum", node) if " TROP_" in fact)
    elif not name.startswith("trop_"):
        return
    elif node["kind"] == "RecordDecl":
        yield from record_facts(name, node) if "inner" in node else [f"struct {name} is opaque"]
    elif node["kind"] != "TypedefDecl" or "ownedTagDecl" not in node["inner"][0]:
        yield f"{name}: {c_type(node)}"


def c_facts(include=ROOT / "include", library=ROOT / "build/libtropism.so"):
    headers = sorted(f"tropism/{header.name}" for header in include.glob("tropism/*.h"))
    source = "".join(f"#include <{header}>\n" for header in headers)
    clang = "clang", "-I", include, "-x", "c", "-"
    yield from (f"header {header}" for header in headers)
    yield from sorted(re.findall(r"#define TROP_.*", output_of(*clang, "-E", "-dM", stdin=source)))
    tree = output_of(*clang, "-fsyntax-only", "-Xclang", "-ast-dump=json", stdin=source)
    nodes = json.loads(tree)["inner"]
    for node, following in zip(nodes, [*nodes[1:], {}], strict=True):
        yield from declaration_facts(node, following)
    yield from (f"exported {name}" for name in sorted(exports(library)))


def exports(library=ROOT / "build/libtropism.so"):
    return set(output_of("nm", "-D", "--defined-only", "--just-symbols", library).split())


def function_facts(name, function):
    """A line for each optional parameter, so that one more is only an addition."""
    required, optional = [], []
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, parameter in enumerate(parameters):
        plain = parameter.replace(annotation=parameter.empty)
        if plain.kind in (plain.KEYWORD_ONLY, plain.VAR_KEYWORD):
            how = "keyword"
        else:
            how = f"argument {place}" + " (by place only)" * (plain.kind == plain.POSITIONAL_ONLY)
        if plain.default is plain.empty and not str(plain).startswith("*"):
            required.append(f"{how} {plain}")
        else:
            optional.append(f"{name} may take {how} {plain}")
    yield f"{name} needs {', '.join(required) or 'no argument'}"
    yield from optional


def class_facts(name, kind, example):
    yield from (f"{name} is a {base.__name__}" for base in kind.__bases__ if base is not object)
    if dataclasses.is_dataclass(kind) or issubclass(kind, tuple):
        fields = inspect.signature(kind).parameters
        yield from (f"{name} field {place}, {field}" for place, field in enumerate(fields))
        return
    special = {"__init__", "__enter__", "__exit__", "__len__", "__getitem__", "__iter__"}
    for member in {**vars(kind), **(vars(example) if example else {})}:
        if member.startswith("_") and member not in special:
            continue
        if inspect.isroutine(getattr(kind, member, None)):
            yield from function_facts(f"{name}.{member}", getattr(kind, member))
        else:
            yield f"{name}.{member} is an attribute"


def python_facts():
    examples = {
        "Model": tropism.A2C("CartPole-v1"),
        "Dataset": tropism.Dataset([[0.0], [1.0]], [0, 1]),
    }
    yield f"tropism.__version__ is a {type(tropism.__version__).__name__}"
    for name in tropism.__all__:
        thing, full_name = getattr(tropism, name), f"tropism.{name}"
        if not inspect.isclass(thing):
            yield from function_facts(full_name, thing)
        elif tropism.Model in thing.__bases__:
            yield f"{full_name} is the Model of {thing.algorithm}"
        else:
            yield from class_facts(full_name, thing, examples.get(name))


def flags_in(usage):
    """Those that start a line of help, alone or in a list."""
    lists = re.findall(r"^  ((?:--[\w-]+(?:, )?)+)", usage, re.MULTILINE)
    return [flag for each in lists for flag in each.split(", ") if flag.islower()]


# With these words each command gets as far as refusing a flag that it does not know. The flags of
# resume and sweep need a run or Optuna for that, so their help is taken at its word.
WORDS = {
    "train": ["dagger", "Pendulum-v1"],
    "eval": ["random", "Pendulum-v1"],
    "act": ["run"],
    "export": ["run"],
    "import": ["agent.zip"],
    "plot": ["run"],
    "explain": [ROOT / "tests/fixtures/released/0.1.0/sac"],
    "collect": ["random", "Pendulum-v1", "--out", "unwritten.safetensors"],
    "inspect": ["log.csv"],
    "convert": ["log.csv", "--out", "unwritten.safetensors"],
    "check": ["Pendulum-v1"],
    "list": ["devices"],
}


def is_refused(command, flag):
    """The flag at the end is never known, so nothing is done."""
    words = COMMAND, command, *WORDS[command], f"{flag}=1", "--unheard-of"
    told = subprocess.run(words, capture_output=True, text=True).stderr
    return f"has no flag {flag}\n" in told or f'has no option "{flag[2:]}"' in told


def command_facts():
    overview = output_of(COMMAND, "--help")
    yield f"tropism --version gives {', '.join(ask('--version'))}"
    yield from re.findall(r"Exit status: .*", overview)
    options = {f"--{option['name']}".replace("_", "-") for option in ask("help", "sac")["options"]}
    for command in ask("help")["commands"]:
        usage = output_of(COMMAND, "help", command)
        words = re.split(r" \[?--", ask("help", command)["arguments"])[0]
        yield f"tropism {command} {words}"
        for flag in dict.fromkeys(flags_in(usage)):
            is_checked = command in WORDS and not (command == "train" and flag in options)
            if not (is_checked and is_refused(command, flag)):
                yield f"tropism {command} {flag}"
    yield from (f"tropism-pgtune {flag}" for flag in flags_in(output_of(PGTUNE, "--help")))


def option_facts():
    """Each word of a choice is a fact, so that one more is only an addition."""
    for algorithm in ask("list", "algos")["algos"]:
        for option in ask("help", algorithm["name"])["options"]:
            name, accepts, owner = option["name"], option["accepts"], AMONG + algorithm["name"]
            is_choice = not re.search(r" from [-\d]|^true or false$", accepts)
            for each in re.split(", | or ", accepts) if is_choice else [accepts]:
                yield f"{name} takes {each}{owner}"
            yield f"{name} is {option['default']} by default{owner}"


def id_facts():
    yield from (f"algorithm {item['name']}" for item in ask("list", "algos")["algos"])
    yield from (f"environment {item['name']}" for item in ask("list", "envs")["envs"])


PARTS = {
    "c": c_facts,
    "python": python_facts,
    "commands": command_facts,
    "options": option_facts,
    "ids": id_facts,
}


def read(listing):
    for line in listing.read_text().splitlines():
        fact, among, owners = line.partition(AMONG)
        yield from (fact + among + owner for owner in owners.split() or [""])


def compare(listing, facts):
    """What the listing promises but is gone or changed, and what it does not have yet."""
    listed, present = dict.fromkeys(read(listing)), dict.fromkeys(facts)
    return [f for f in listed if f not in present], [f for f in present if f not in listed]


def write(listing, facts):
    owners = {}
    for fact, _, owner in (fact.partition(AMONG) for fact in dict.fromkeys(facts)):
        owners.setdefault(fact, []).append(owner)
    lines = (fact + (AMONG + " ".join(names)) * any(names) for fact, names in owners.items())
    listing.write_text("".join(f"{line}\n" for line in lines))


def update(listing, facts, allow_breaks=False):
    """Returns what is gone or changed."""
    broken, _ = compare(listing, facts)
    if allow_breaks or not broken:
        write(listing, facts)
    return broken


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--allow-breaks", action="store_true")
    allowed = parser.parse_args().allow_breaks
    gone = [
        fact
        for name, facts in PARTS.items()
        for fact in update(LISTINGS / f"{name}.txt", list(facts()), allowed)
    ]
    if gone:
        print("these were listed, but are gone or changed:", *gone, sep="\n  ")
    sys.exit("undo that, or add ARGS=--allow-breaks" if gone and not allowed else 0)
