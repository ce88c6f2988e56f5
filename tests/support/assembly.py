"""Assembly read and run without the grammar of operands, for tests of what lies behind that: cores and encodings."""

import re
from unittest.mock import patch

from curveproof.isa import isa_named
from curveproof.machine.graph import Graph, cone
from curveproof.machine.listing import Function, Listing, Statement
from curveproof.machine.memory import Address, Memory
from curveproof.machine.syntax import Instruction, Syntax


def split(line):
    mnemonic, _, rest = line.partition(" ")
    return mnemonic, tuple(re.split(r", (?![^\[{]*[\]}])", rest)) if rest else ()


def loose_function(lines, name="f"):
    function = Function(name, 1)
    for number, line in enumerate(lines, 2):
        if line.endswith(":"):
            function.labels.setdefault(line[:-1], []).append(len(function.statements))
        else:
            function.statements.append(Statement(number, *split(line)))
    return function


def loose_listing(text):
    """Each function from its label to its .size."""
    listing = Listing()
    for name, body in re.findall(r"^([a-z]\w*):\n(.*?)^\.size \1,", text, re.MULTILINE | re.DOTALL):
        listing.functions[name] = loose_function(body.splitlines(), name)
    return listing


def buffer_after(bundle, function, table, words, symbolic):
    """What the front end makes of a function of one buffer: on unknowns that are then filled in, or on its `words`.

    The function may branch forwards to the label 1.
    """
    graph, memory = Graph(bundle.limb_bits), Memory(bundle.limb_bits // 8)
    values = {graph.limb(): word for word in words}
    memory.add("buffer", len(words), True, list(values if symbolic else words))
    memory.add("table", len(table), False, table, constant=True)
    core = isa_named(bundle.isa).semantics(bundle, graph, memory)
    core.enter([Address("buffer")])
    for index, statement in enumerate(function.statements):
        if index in function.labels.get("1", ()):
            core.target = None
        if core.target is None:
            core.execute(statement.mnemonic, statement.operands)
    core.leave()
    cells = list(memory.regions["buffer"].cells.values())
    known = graph.substitute(cone(cells), values)
    return [known.get(cell, cell) for cell in cells]


def without_grammar():
    """A context in which every line reaches the core."""
    return patch.object(Syntax, "instruction", lambda self, code, in_hash: Instruction(*split(code), ()))
