"""DAGitty's text format: ``dag { a -> b -> c; a <-> c; "long name" [exposure] }``."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Mapping
from itertools import combinations, product

from causalprism_dash.errors import CausalPrismError

Edges = dict[str, set[tuple[str, str]]]

QUOTED = r'"(?:[^"\\]|\\.)*+"'
# A hyphen within a word stays in the name, or "blood-pressure" would silently become two variables.
BARE = r"-?[\w.]++(?:-[\w.]++)*+"
# An unclosed quote takes the rest of the text, so that the search for its end runs only once.
TOKEN = re.compile(rf"{QUOTED}|\".*|<->|->|<-|--|{BARE}|[^\s;,]", re.DOTALL)
NAME = re.compile(rf"{QUOTED}|{BARE}", re.DOTALL)
ARROWS = ("->", "<-", "--", "<->")
MOST_CHARACTERS = 1_000_000
MOST_EDGES = 20_000
MOST_NESTING = 20
MOST_LATENT = 100


def write(nodes: Iterable[str], edges: Mapping[str, Iterable[tuple[str, str]]]) -> str:
    lines = [_quote(name) for name in nodes]
    lines += [f"{_quote(one)} {arrow} {_quote(other)}" for arrow, pairs in edges.items() for one, other in pairs]
    return "\n".join(["pdag {" if edges["--"] else "dag {", *lines, "}", ""])


def read(text: str) -> tuple[set[str], Edges]:
    """The measured variables, and the edges among them by arrow."""
    if not isinstance(text, str):
        raise CausalPrismError(f"Give DAGitty text, not {type(text).__name__}.")
    if len(text) > MOST_CHARACTERS:
        raise CausalPrismError(f"The DAGitty text is longer than the limit of {MOST_CHARACTERS:,} characters.")
    reader = _Reader(text.lstrip("\ufeff"))
    nodes = reader.graph()
    if len(reader.latent) > MOST_LATENT:
        raise CausalPrismError(f"The DAGitty text has more than the limit of {MOST_LATENT} latent variables.")
    for name in sorted(reader.latent):
        _project_out(name, reader.edges)
    return nodes - reader.latent, reader.edges


class _Reader:
    def __init__(self, text: str) -> None:
        self.tokens = deque(TOKEN.findall(text))
        self.edges: Edges = {"->": set(), "--": set(), "<->": set()}
        self.latent: set[str] = set()

    def graph(self) -> set[str]:
        if self.peek().lower() not in ("dag", "pdag"):
            raise CausalPrismError('DAGitty text starts with "dag {" or "pdag {". Copy all of the model code.')
        self.take()
        if self.peek() != "{":
            self.name()
        if self.peek() != "{":
            raise CausalPrismError('The DAGitty text lacks its opening "{".')
        nodes = self.group(0)
        if self.tokens:
            raise CausalPrismError(f'The DAGitty text goes on after its closing "}}", with "{self.peek()[:40]}".')
        return nodes

    def group(self, depth: int) -> set[str]:
        """One name, or every name between a pair of braces."""
        if self.peek() != "{":
            return {self.name()}
        if depth > MOST_NESTING:
            raise CausalPrismError(f"The DAGitty text nests braces more than {MOST_NESTING} deep.")
        self.take()
        names: set[str] = set()
        while self.peek() != "}":
            names |= self.statement(depth + 1)
        self.take()
        return names

    def statement(self, depth: int) -> set[str]:
        left = self.group(depth)
        if self.peek() == "=":  # A setting of the drawing, such as bb="0,0,1,1".
            self.take()
            self.take()
            return set()
        names, is_edge = set(left), self.peek() in ARROWS
        while self.peek() in ARROWS:
            arrow, right = self.take(), self.group(depth)
            _require_room(self.edges, len(left) * len(right))
            self.edges["->" if arrow == "<-" else arrow].update(
                product(right, left) if arrow == "<-" else product(left, right)
            )
            names |= right
            left = right
        if self.peek() == "[" and {"latent", "unobserved", "l", "u"} & set(iter(self.take, "]")) and not is_edge:
            self.latent |= names
        return names

    def name(self) -> str:
        token = self.take()
        if not NAME.fullmatch(token):
            raise CausalPrismError(
                f'The DAGitty text has "{token[:40]}" where a name belongs. Edges are written ->, <-, -- or <->, '
                "and a name with spaces or signs goes in double quotes."
            )
        return re.sub(r'\\(["\\])', r"\1", token[1:-1]) if token.startswith('"') else token

    def peek(self) -> str:
        return self.tokens[0] if self.tokens else ""

    def take(self) -> str:
        if not self.tokens:
            raise CausalPrismError('The DAGitty text ends too early: a closing "}" or "]" is missing.')
        return self.tokens.popleft()


def _project_out(latent: str, edges: Edges) -> None:
    """Replace an unmeasured variable by the edges that it implies among the others."""
    if any(latent in edge for edge in edges["--"]):
        raise CausalPrismError(f'The latent variable "{latent}" has an undirected edge. Direct it.')
    causes = [cause for cause, effect in edges["->"] if effect == latent]
    effects = [effect for cause, effect in edges["->"] if cause == latent]
    partners = [name for edge in edges["<->"] if latent in edge for name in edge if name != latent]
    _require_room(edges, len(effects) * (len(causes) + len(partners) + len(effects) // 2))
    edges["->"].update(product(causes, effects))
    edges["<->"].update(pair for pair in (*combinations(effects, 2), *product(partners, effects)) if len(set(pair)) > 1)
    for arrow, pairs in edges.items():
        edges[arrow] = {edge for edge in pairs if latent not in edge}


def _require_room(edges: Edges, more: int) -> None:
    if more + sum(map(len, edges.values())) > MOST_EDGES:
        raise CausalPrismError(f"The DAGitty text holds more than the limit of {MOST_EDGES:,} edges.")


def _quote(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_.]+", name) else '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'
