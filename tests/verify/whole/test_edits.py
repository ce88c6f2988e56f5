"""One-token edits of a bundle's C: each is refused, or else compiled and shown to change nothing that a caller sees."""

import re
from dataclasses import replace
from functools import cache
from random import Random

import pytest

from curveproof.errors import Refusal
from curveproof.whole.check import SUBJECTS, context_of
from curveproof.whole.language.run import Premises
from curveproof.whole.ledger import Ledger
from curveproof.whole.obligations import PublicFunction
from curveproof.whole.prover import Prover
from curvespec.api import functions_of
from support.bundles import bundle
from support.exercise import Compiled, behaviour, requests
from support.whole import Editable, editable

_TOKEN = re.compile(r"(?s)/\*.*?\*/|//[^\n]*|#[^\n]*|\w+|->|\+\+|--|&&|\|\||<<=?|>>=?|[-+|&^<>=!]=|\S")
_FUNCTION = re.compile(r"(?ms)^\w[^\n(]*\b(\w+)\([^{;]*\n\{.*?^\}")
_KINDS = [*("+ -", "++ --", "+= -=", "<< >>", "< <= > >=", "== !=", "&& ||", "| ^ &", "|= &= ^= =", "break continue")]
_NAME = re.compile(r"[a-z]\w*")
_WORDS = re.compile(r"t_.*|u?int.*|size_t|unsigned|void|const|if|else|for|while|do|return|sizeof|mem...|volatile")


class Proved:
    """Knows which functions each obligation runs, so that an edit has only those proved again."""

    def __init__(self, toy):
        self.toy, self.runs = toy, {}
        self.ledger = self._ledger(toy.bundle)
        prover, context = self.ledger.prover, self.ledger.prover.context
        prove, call, names = prover.prove, prover.machine.call, []
        prover.prove = lambda obligation: names.append(self.runs.setdefault(obligation, set())) or prove(obligation)
        prover.machine.call = lambda file, name, *arguments: names[-1].add(name) or call(file, name, *arguments)
        self.claims = [each for subject in SUBJECTS for each in subject.required(context)]
        for function in functions_of(toy.bundle):
            kinds = [kind for subject in SUBJECTS if (kind := subject.public(context, function))]
            if kinds and (symbol := f"t_{function.name}") not in context.proofs:
                self.claims.append(kinds[0](context.definitions.home(symbol, ""), symbol))
        assert sum(isinstance(each, PublicFunction) for each in self.claims) >= 4
        for each in self.claims:
            self.ledger.assumptions(each)

    def _ledger(self, edited):
        return Ledger(Prover(context_of(edited, self.toy.kernels, self.toy.proofs), SUBJECTS), lambda _: None)

    def prove(self, edited, function):
        ledger = self._ledger(edited)
        touched = [each for each, names in self.runs.items() if function in names]
        prove = ledger.prover.prove
        ledger.prover.prove = lambda each: Premises() if each in self.runs and each not in touched else prove(each)
        for each in touched:
            ledger.assumptions(each)

    def edits(self, random):
        """As many in a short function as in a long one, for as long as it has tokens."""
        found, reached = [], set().union(*self.runs.values())
        for file, text in self.toy.bundle.files.items():
            for body in _FUNCTION.finditer(text) if file.endswith(".c") else ():
                tokens = [*_TOKEN.finditer(text, body.start() + body[0].index("\n{"), body.end())]
                names = sorted({t[0] for t in tokens if _NAME.fullmatch(t[0]) and not _WORDS.fullmatch(t[0])})
                random.shuffle(tokens)
                changes = [(token, others) for token in tokens if (others := _others(token, names))]
                for rank, (token, others) in enumerate(changes if body[1] in reached else ()):
                    edited = text[: token.start()] + random.choice(others) + text[token.end() :]
                    found.append((rank + random.random(), file, edited, body[1]))
        return [each[1:] for each in sorted(found)]


def _others(token, names):
    """A name is changed only where it is an argument or an index, so that the edit is likely to compile."""
    if number := re.fullmatch(r"(0x[0-9a-f]+|\d+)(u?)", token[0]):
        return [f"{abs(int(number[1], 0) + step)}{number[2]}" for step in (1, -1)]
    around = token.string[token.start() - 1] + token.string[token.end()]
    if token[0] in names and around in ("&,", "&)", "[]"):
        return [each for each in names if each != token[0]]
    if token[0] == "&" and around[1] != " ":
        return []
    return [each for kind in map(str.split, _KINDS) if token[0] in kind for each in kind if each != token[0]]


@cache
def proved(options):
    is_toy = options[0].startswith("toy")
    return Proved(editable(*options) if is_toy else Editable(bundle("--curve", *options, "--prefix", "t")))


ALL = ("--isa", "c", "--ops", "ecdh,sign,verify,point,encode,field")
GROUP = ("--isa", "c", "--ops", "ecdh,point")
LONG = [
    (("toy_wm3", *ALL), 160),
    (("toy_wx0", *ALL, "--limb-bits", "16", "--opt", "size"), 80),
    (("toy_sm2", *ALL, "--limb-bits", "64", "--double-mul", "jsf5", "--scalar-mul", "ladder"), 80),
    (("toy_wh", *GROUP, "--double-mul", "jsf"), 40),
    (("toy_mont", "--isa", "c", "--ops", "ecdh"), 30),
    (("toy_tedm1", *GROUP), 40),
    (("toy_edinc", *GROUP, "--coords", "inverted"), 30),
    (("toy_jq", *GROUP, "--scalar-mul", "ladder"), 30),
    (("curve25519", "--isa", "c", "--limb-bits", "64", "--ops", "sign,verify"), 60),
]


@pytest.mark.parametrize(
    ("options", "count"),
    [(("toy_wm3", *ALL), 8), *(pytest.param(*each, marks=pytest.mark.long) for each in LONG)],
    ids=lambda each: " ".join(each) if isinstance(each, tuple) else each,
)
def test_an_edit_is_refused_or_harmless(options, count, tmp_path):
    subject, harmless = proved(options), []
    original = subject.toy.bundle
    edits = subject.edits(Random(count))[:count]
    for file, text, function in edits:
        edited = replace(original, files={**original.files, file: text})
        try:
            subject.prove(edited, function)
        except Refusal:
            continue
        harmless.append((edited, set(text.split("\n")) - set(original.files[file].split("\n"))))
    print(f"{count - len(harmless)} of {count} refused; proved:", *(lines for _, lines in harmless), sep="\n")
    assert len(edits) == count and len(harmless) < count // 2
    compiled = Compiled(original, tmp_path / "original")
    asked = list(requests(compiled)) if harmless else []
    wanted = behaviour(compiled, asked)
    for number, (edited, lines) in enumerate(harmless):
        is_the_same = behaviour(Compiled(edited, tmp_path / str(number)), asked) == wanted
        assert is_the_same, lines
