"""Loops are proved from their hints, and no false or missing hint gives a proof."""

from dataclasses import dataclass, replace

import pytest

from curveproof.whole.check import context_of
from curveproof.whole.failures import Unproved, Wrong
from curveproof.whole.language.integers import any_size, as_number
from curveproof.whole.language.messages import Message
from curveproof.whole.obligations import Obligation
from curveproof.whole.prover import Prover
from support.whole import editable

COUNT = """#include "t_internal.h"
static size_t count(const uint8_t *in, size_t len)
{
    size_t done = 0;
    uint8_t seen[2];

    memset(seen, 7, 2);
    //@ let start = in
    //@ let whole = len
    //@ changes seen[0]
    //@ invariant any(done, 0, whole) && (len = whole - done) && (in = start + done)
    //@ decreases len
    while (len) {
        seen[0] = *in++;
        len--;
        done++;
    }
    return seen[1] == 7 ? done : 0;
}
"""


@dataclass(frozen=True)
class GivesTheLength(Obligation):
    def prove(self, run):
        length = any_size(run.case, "len")
        result = run.call(Message(run.case, "in", length, const=True).start(), length)
        if not run.case.are_equal(as_number(run.case, result), length):
            raise Unproved("it does not give the length")


def prove(old, new):
    toy = editable("toy_wlong", "--isa", "c", "--ops", "encode")
    assert old in COUNT
    bundle = replace(toy.bundle, files={**toy.bundle.files, "t_count.c": COUNT.replace(old, new)})
    return Prover(context_of(bundle, toy.kernels, toy.proofs), ()).prove(GivesTheLength("t_count.c", "count"))


@pytest.mark.parametrize(("old", "new"), [("done", "read"), ("len--;", "len -= 1; //@ show len + done + 1 == whole")])
def test_a_right_loop_proves(old, new):
    assert not prove(old, new).assumptions


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("done = 0;", "done = 1;", "not shown to hold"),
        ("done++;", "done += len != 40000u;", "not shown to hold"),
        ("*in++", "*++in", "out of bounds"),
        ("while (len)", "while (len > 1)", "does not give the length"),
        ("size_t done", "uint16_t done", "not shown to hold"),
        ("size_t done", "unsigned done", "width of an integer"),
        ("seen[0] = *in++", "seen[1] = *in++", "changes more of seen"),
        ("changes seen[0]", "changes seen", "holds no value"),
        ("    //@ changes seen[0]\n", "", "changes more of seen"),
        (" && (in = start + done)", "", "holds no value"),
        ("any(done, 0, whole)", "any(done, 0, 0)", "not shown to hold"),
        ("any(done, 0, whole)", "any(done, 0, whole) && 0", "not shown to hold"),
        ("any(done, 0, whole)", "!any(done, 0, whole)", "no function any"),
        ("decreases len", "decreases done", "not shown to end"),
        ("    //@ decreases len\n", "", "needs one hint"),
        ("len--;", "if (done == 5) { in--; continue; } len--;", "not shown to end"),
        ("len--;", "len--; //@ let whole = whole + 1", "holds no value"),
        ("let whole = len", "let done = len", "of the hints' own"),
        ("let whole = len", "let whole = len--", "may not change"),
        ("let whole = len", "let whole = len\n//@ show len == 3", "not shown to hold"),
        ("return seen", "//@ invariant 1\nreturn seen", "above a loop"),
        ("done++;", "done++;\n//@ show 0", "just above a statement"),
        ("done : 0;", "done : 0;\n//@ nonsense (((", "just above a statement"),
        ("    }\n", "    } //@ show 0\n", "just above a statement"),
        ("? done", "\n//@ show 0\n? done", "just above a statement"),
        ("static size_t", "//@ show 0\nstatic size_t", "just above a statement"),
        ("0;\n}\n", "0;\n}\n//@ show 0\n", "just above a statement"),
    ],
)
def test_a_wrong_loop_or_hint_is_refused(old, new, cause):
    with pytest.raises(Unproved, match=cause):
        prove(old, new)


def test_code_is_not_called_wrong_for_a_state_that_only_a_hint_allows():
    start = "memset(seen, 7, 2);"
    with pytest.raises(Unproved, match="out of bounds"):
        prove(start, f"{start}\n//@ show any(done, 0, 3)\nseen[done] = 7;")
    with pytest.raises(Wrong, match="out of bounds"):
        prove(start, f"{start}\n//@ show done == 0\nseen[done + 2] = 7;")
