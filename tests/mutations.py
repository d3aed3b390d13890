"""Seeded damage to files, by their structure: wrong types, wild numbers, and parts that are lost or doubled."""

import copy
import json
import math
import re
from xml.etree import ElementTree

NUMBERS = [
    0,
    1,
    -1,
    2,
    3,
    7,
    255,
    4096,
    32768,
    10**6,
    10**8,
    2**28 - 1,
    2**31,
    2**32,
    2**63,
    -(2**31),
    10**400,
]
NUMBERS += [0.5, -0.5, 1e-3, 1e-30, 5e-324, 1e5, -1e5, 1e30, 1e308, math.nan, math.inf, -math.inf]
TEXTS = [
    "",
    " ",
    ".",
    "..",
    "/",
    "a\0b",
    "\n",
    "x" * 5000,
    "é😀",
    "{",
    "{0}",
    "a:b",
    ":",
    "#",
    "-1",
    "nan",
    "\ud800",
]
OTHERS = [None, True, False, [], {}, [[]], [0], [""], [{}], [1, 2], [1, 2, 3], [-1] * 4, {"": 0}, {"x": {}}]
_DEEP = "<deep>"
_WORD = re.compile(r"""-?\d+\.?\d*|[^\s=/,"]+""")


def mutated_tree(tree, random):
    """A copy of some dicts and lists, with up to three changes."""
    root = [copy.deepcopy(tree)]
    for _ in range(random.choice((1, 1, 2, 3))):
        places = list(_places(root))
        parent, key = random.choice(places)
        value, roll = parent[key], random.random()
        other_parent, other_key = random.choice(places)
        if roll < 0.12 and parent is not root:
            del parent[key]
        elif roll < 0.18 and isinstance(parent, list):
            parent.append(copy.deepcopy(value))
        elif roll < 0.22 and isinstance(parent, dict):
            parent[random.choice([*TEXTS, str(other_key)])] = parent.pop(key)
        elif roll < 0.32:  # which also makes cycles of names and indices
            parent[key] = copy.deepcopy(other_parent[other_key])
        elif roll < 0.34:
            parent[key] = _DEEP
        elif roll < 0.8 and isinstance(value, int | float | str):
            parent[key] = random.choice(TEXTS if isinstance(value, str) else NUMBERS)
        elif roll < 0.8 and isinstance(value, bytes):
            parent[key] = mutated_bytes(value, random)
        else:
            parent[key] = copy.deepcopy(random.choice(random.choice((NUMBERS, TEXTS, OTHERS, OTHERS))))
    return root[0]


def mutated_bytes(data, random):
    data = bytearray(data)
    at = random.randrange(min(len(data), random.choice((64, 400, len(data)))) or 1)
    if random.random() < 0.15:
        return bytes(data[:at])
    patch = random.choice([b"\xff" * 4, b"\0" * 4, b"\x7f\xff", b"\x80", random.randbytes(1)])
    data[at : at + len(patch)] = patch
    return bytes(data)


def mutated_words(text, random):
    word = random.choice(list(_WORD.finditer(text)))
    new = random.choice([*NUMBERS, *TEXTS, *_WORD.findall(text)[:20]])
    lines = f"{text[: word.start()]}{new}{text[word.end() :]}".split("\n")
    if random.random() < 0.3:
        lines[random.randrange(len(lines))] = random.choice(["", *lines])
    return "\n".join(lines)


def mutated_xml(text, random):
    root = ElementTree.fromstring(text)
    for _ in range(random.choice((1, 1, 2, 3))):
        node, roll = random.choice(nodes := list(root.iter())), random.random()
        if roll < 0.1 and len(node):
            node.remove(random.choice(list(node)))
        elif roll < 0.2:
            node.append(copy.deepcopy(random.choice(nodes)))
        elif roll < 0.25:
            node.tag = random.choice(nodes).tag
        elif roll < 0.4:
            node.attrib |= random.choice(nodes).attrib
        elif node.attrib and roll < 0.9:
            node.set(random.choice(list(node.attrib)), str(random.choice(NUMBERS * 3 + TEXTS)))
        elif node.text and node.text.strip():
            node.text = mutated_words(node.text + " 0", random).removesuffix(" 0")
    return ElementTree.tostring(root, "unicode")


def as_json(tree):
    return _deepened(json.dumps(tree))


def as_toml(tree):
    def value(node):
        if isinstance(node, dict):
            return "{" + ", ".join(pairs(node)) + "}"
        if isinstance(node, list):
            return "[" + ", ".join(map(value, node)) + "]"
        return repr(node) if isinstance(node, float) else json.dumps(node or False if node is None else node)

    def pairs(table):
        return (f"{json.dumps(key)} = {value(each)}" for key, each in table.items())

    return _deepened("\n".join(pairs(tree)) if isinstance(tree, dict) else value(tree))


def as_bytes(name, content):
    if not isinstance(content, str | bytes):
        content = as_toml(content) if name.endswith(".toml") else as_json(content)
    return content if isinstance(content, bytes) else content.encode(errors="surrogatepass")


def damaged(name, content, random):
    """The bytes of a file that is given as bytes, as text, or as the tree of its JSON or TOML."""
    if isinstance(content, bytes) or random.random() < 0.05:
        return mutated_bytes(as_bytes(name, content), random)
    if isinstance(content, str):
        return as_bytes(name, (mutated_xml if content.startswith("<") else mutated_words)(content, random))
    return as_bytes(name, mutated_tree(content, random))


def _places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from _places(node[key])


def _deepened(text):
    return text.replace(f'"{_DEEP}"', "[" * 20_000 + "]" * 20_000)
