"""Merges a formula's steps into fused kernels: linear combinations, and differences of two products."""

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction

from curvesmith.arithmetic.linear import MOST_COPIES
from curvesmith.formula.costs import StepCosts
from curvesmith.formula.graph import Node, needed
from curvespec.kernels import factors_of

_SHARING: dict[tuple[str, ...], str] = {("mul", "mul"): "ab_minus_cd", ("mul", "sqr"): "ab_minus_cc"}
_Sum = dict[Node, Fraction]  # the factor of each term


def fuse(results: Mapping[str, Node], costs: StepCosts, cycles: int) -> dict[str, Node]:
    """The same results, with one kernel for each tree of sums, halvings and scalings where that justifies its flash.

    `cycles` is about what the formula takes.
    """
    order, readers = needed(results.values()), _readers(results)
    merged: dict[Node, _Sum] = {}
    absorbed: set[Node] = set()
    included: set[str] = set()
    for at, root in reversed(list(enumerate(order))):
        if root in absorbed or not factors_of(root.operation):
            continue
        tree: set[Node] = set()
        terms, best = {root: Fraction(1)}, 0.0
        for node in reversed(order[: at + 1]):
            if node in terms and factors_of(node.operation) and (node is root or readers[node] <= tree):
                tree, terms = tree | {node}, _expand(terms, node)
                if operation := costs.combination(list(terms.values())):
                    gain = sum(costs.with_transfer(each.operation) for each in tree) - costs.with_transfer(operation)
                    if len(terms) < len(node.operands):  # x + x must store x, and 2x need not
                        gain += costs.transfer
                    if operation not in included:  # it takes the place of the kernel for a large factor
                        spared = {
                            each.operation for each in tree if max(factors_of(each.operation) or ()) > MOST_COPIES
                        }
                        gain += round(
                            sum(costs.flash(each, cycles) for each in spared) - costs.flash(operation, cycles)
                        )
                    if gain > best:
                        best, merged[root] = gain, terms
                        absorbed |= tree
        included.add(costs.combination(list(merged.get(root, {}).values())))

    new: dict[Node, Node] = {}
    for node in order:
        operation = costs.combination(list(merged[node].values())) if node in merged else node.operation
        operands = tuple(new.get(operand, operand) for operand in merged.get(node, node.operands))
        new[node] = Node(node.graph, operation, operands, node.value)
    return {slot: new.get(node, node) for slot, node in results.items()}


def share_reductions(results: Mapping[str, Node], costs: StepCosts) -> dict[str, Node]:
    """The same results, with one kernel for each difference of two products that nothing else reads."""
    readers = _readers(results)
    new: dict[Node, Node] = {}
    for node in needed(results.values()):
        operation, operands = node.operation, node.operands
        products = [each.operation for each in operands if readers[each] == {node}]
        shared = _SHARING.get(tuple(products)) if operation == "sub" and len(set(operands)) == 2 else None
        if shared and costs.cycles(shared) < sum(map(costs.cycles, (*products, "sub"))):
            operation, operands = shared, (*operands[0].operands, *operands[1].operands)
        new[node] = Node(node.graph, operation, tuple(new.get(each, each) for each in operands), node.value)
    return {slot: new.get(node, node) for slot, node in results.items()}


def _readers(results: Mapping[str, Node]) -> dict[Node, set[Node | None]]:
    """None stands for the formula's caller."""
    readers: dict[Node, set[Node | None]] = defaultdict(set)
    for node in needed(results.values()):
        for operand in node.operands:
            readers[operand].add(node)
    for node in results.values():
        readers[node].add(None)
    return readers


def _expand(terms: _Sum, node: Node) -> _Sum:
    """The sum with `node` replaced by the terms that it adds up, ordered by falling factor."""
    expanded = {other: factor for other, factor in terms.items() if other is not node}
    for operand, factor in zip(node.operands, factors_of(node.operation) or ()):
        expanded[operand] = expanded.get(operand, 0) + terms[node] * factor
    return dict(sorted(((x, k) for x, k in expanded.items() if k), key=lambda item: -item[1]))
