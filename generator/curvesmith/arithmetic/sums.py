"""Sums of many shifted, signed terms, one group of columns at a time so that the running total stays in registers."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.hints import Expr, Number, limbs_for
from curvesmith.machine.ir import Carry, Value

_CHAINS = {1: "add", -1: "sub"}


@dataclass(frozen=True)
class Term:
    """sign * value, starting at column `at`.

    The value is the limbs, extended upward with copies of the mask `fill`, plus a `carry` that is saved in a limb.
    """

    limbs: Sequence[Value]
    value: Expr
    at: int = 0
    sign: int = 1
    fill: Value | None = None
    carry: Value | None = None


def term(number: Number, at: int = 0, sign: int = 1) -> Term:
    """An unsigned number as a term, or a signed one that reaches the top of the sum."""
    return Term(number.limbs, number, at, sign)


def signed_term(b: KernelBuilder, number: Number) -> Term:
    return Term(number.limbs, number, fill=b.sign(number.limbs[-1]) if number.low < 0 else None)


def value_of(b: KernelBuilder, terms: Sequence[Term]) -> Expr:
    return sum((t.value * (t.sign << b.bits * t.at) for t in terms), Expr())


def total(b: KernelBuilder, terms: Sequence[Term], stem: str, label: str) -> Number:
    """The sum, in as many limbs as it can need."""
    value = value_of(b, terms)
    return b.show(stem, add_up(b, terms, limbs_for(*value.interval(), b.bits), label), value)


def add_up(b: KernelBuilder, terms: Sequence[Term], size: int, label: str) -> list[Value]:
    """The low `size` limbs of the sum."""
    if b.costs.counts_carries and len(terms) > 2 and b.choose(f"{label} by columns", (1, 0)):
        return _by_columns(b, terms, size)
    terms = list(terms)
    random = Random(seed := b.choose(f"{label} order", range(200)) if len(terms) > 3 else 0)
    if seed:
        terms.sort(key=lambda _: random.random())
    cuts = _cuts(b, terms, size, label)
    groups = [_Group(b, terms, low, high, high == size) for low, high in zip([0, *cuts], cuts)]
    out: list[Value] = []
    for i, group in enumerate(groups):
        following = groups[i + 1] if i + 1 < len(groups) else None
        passing = bool(following and group.chains and b.choose(f"{label} pass {i}", (1, 0)))
        if group.chains and b.choose(f"{label} fetch {i}", (0, 1)):
            b.fetch(group.start[: group.width])
        out += group.run(following, passing, random if seed else None)
    return out


def _by_columns(b: KernelBuilder, terms: Sequence[Term], size: int) -> list[Value]:
    """Each column's carries and borrows are counted in one limb, which enters the next column.

    This is for targets with no flag, where a borrow can be added as a carry can.
    """
    columns: list[list[tuple[int, Value]]] = [[] for _ in range(size + 1)]
    for t in terms:
        limbs = [*t.limbs, *[t.fill or b.zero] * size]
        for column, limb in zip(columns[t.at : size], limbs):
            column += [(t.sign, limb)] if limb is not b.zero else []
        if t.carry is not None:
            columns[min(t.at, size)].append((t.sign, b.op("and", t.carry, b.constant(1))))
    direction = -1 if all(sum(sign > 0 for sign, _ in column) <= 1 for column in columns) else 1  # -1 counts borrows
    out, count, is_signed = [], b.zero, False
    for index, column in enumerate(columns[:size]):
        column += [(direction, count)] if count is not b.zero else []
        is_last = index == size - 1
        count = b.sign(count) if is_signed and not is_last else b.zero
        total = b.zero
        for sign, limb in sorted(column, key=lambda entry: -entry[0]):
            (total,), carry = b.chain_with_carry(_CHAINS[sign], [total], [limb])
            if carry and not is_last:
                (count,) = b.chain(_CHAINS[sign * direction], [count], [b.zero], carry)
                is_signed |= sign != direction
        out.append(total)
    return out


def _cuts(b: KernelBuilder, terms: Sequence[Term], size: int, label: str) -> list[int]:
    """Where groups end. Columns below the second term need no work, and a term's carry enters at a cut."""
    starts = sorted(t.at if t.sign > 0 and t.carry is None else t.at - 0.5 for t in terms)
    fixed = {t.at for t in terms if t.carry is not None} | {size}
    cuts = [min(size, int(starts[1] + 0.5))] if len(starts) > 1 and starts[0] >= 0 else [0]
    usual = b.costs.group if len(terms) > 4 else b.costs.short_group
    while cuts[-1] < size:
        room = size - cuts[-1]
        widths = (usual, *(w for w in range(1, min(2 * b.costs.group, room) + 1) if w != usual))
        width = b.choose(f"{label} width {len(cuts)}", widths) if room > max(1, b.costs.group // 8) + 1 else room
        end = size if room <= width + 1 else cuts[-1] + width
        cuts.append(min([end, *(at for at in fixed if at > cuts[-1])]))
    return [cut for cut in cuts if cut]


@dataclass
class _Chain:
    sign: int
    limbs: list[Value]  # the group's columns, then that of its carries
    carry: Carry | Value | None = None  # into its first column

    @property
    def urgent(self) -> bool:
        """Whether its carry is not saved in a limb, so that it must be the group's first chain."""
        return isinstance(self.carry, Carry)


class _Group:
    """Columns [low, high). A carry out of a chain either passes to a chain of the next group or is counted."""

    def __init__(self, b: KernelBuilder, terms: Sequence[Term], low: int, high: int, last: bool) -> None:
        self.b, self.width, self.last = b, high - low, last
        self.counter: Number | None = None
        queues: dict[int, list[list[Value]]] = {sign: [[] for _ in range(self.width + 1)] for sign in _CHAINS}
        for t in terms:
            limbs = list(t.limbs)
            if t.fill is not None and low < t.at + len(limbs) <= high:
                limbs += [t.fill] * (high + 1 - t.at - len(limbs))
            else:
                limbs = limbs[: max(0, high - t.at)]
            for column, limb in enumerate(limbs, t.at - low):
                if 0 <= column < (self.width if last else self.width + 1) and limb is not b.zero:
                    queues[t.sign][column].append(limb)
        self.start = self._take(queues[1])
        self.chains: list[_Chain] = []
        for sign, columns in queues.items():
            while any(columns):
                self.chains.append(_Chain(sign, self._take(columns)))
        for t in terms:
            if t.carry is not None and t.at == low:
                self._accept(t.sign).carry = t.carry

    def _take(self, columns: list[list[Value]]) -> list[Value]:
        return [column.pop(0) if column else self.b.zero for column in columns]

    def _open(self, sign: int) -> list[_Chain]:
        return [chain for chain in self.chains if chain.sign == sign and chain.carry is None]

    def _accept(self, sign: int) -> _Chain:
        if not self._open(sign):
            self.chains.append(_Chain(sign, [self.b.zero] * (self.width + 1)))
        return self._open(sign)[0]

    def _admit(self, counter: Number) -> None:
        """Add the carries that the group below counted: in an empty place of a chain if possible, else by a new one."""
        rows = [self.start, *(chain.limbs for chain in self.chains if chain.sign > 0)]
        gap = next((row for row in rows if row[0] is self.b.zero), None)
        if counter.low < 0:
            self.counter = counter
        elif gap is None:
            self.chains.append(_Chain(1, self.b.pad(counter.limbs, self.width + 1)))
        else:
            gap[0] = counter.limbs[0]

    def run(self, following: "_Group | None", passing: bool, random: Random | None) -> list[Value]:
        """The group's limbs. If `passing`, a carry continues in a chain of the next group where it can."""
        b, width = self.b, self.width
        if random:
            self.chains.sort(key=lambda _: random.random())
        self.chains.sort(key=lambda chain: not chain.urgent)
        signed = _Chain(1, [])
        if self.counter is not None:
            self.chains.insert(1 if self.chains and self.chains[0].urgent else 0, signed)
        limbs, count = self.start[:width], self.start[width]
        low, high = (0 if count is b.zero else -1), 0
        for chain in self.chains:
            if chain is signed and self.counter is not None:
                chain.limbs = [self.counter.limbs[0], *[b.sign(self.counter.limbs[0])] * width]
            name, fill = _CHAINS[chain.sign], chain.limbs[width]
            limbs, carry = b.chain_with_carry(name, limbs, chain.limbs[:width], chain.carry)
            if following is None or (carry is None and fill is b.zero):
                continue
            if passing and fill is b.zero and following._open(chain.sign):
                successor = following._open(chain.sign)[0]
                deferred = any(limb.deferred for limb in (*following.start, *successor.limbs))
                if chain is self.chains[-1] and (b.logic_keeps_carry or not deferred):
                    successor.carry = carry
                else:
                    successor.carry = b.save_carry(name, carry)
                continue
            (count,) = b.chain(name, [count], [fill], carry)
            if chain.sign < 0 or fill is not b.zero:
                low -= 1
            if chain.sign > 0 or fill is not b.zero:
                high += 1
        if following is not None and count is not b.zero:
            following._admit(Number([count], b.bits, low, high))
        return [b.force(limb) for limb in limbs]
