"""The kernels that choose, compare and erase: proved, then run against plain Python."""

from random import Random

import pytest

from curvetest.calls import ByteArray, Out
from support.kernels import MARKS, TARGETS, edgy, generate

OPERATIONS = [
    "select_3",
    "select_19",
    "cswap_3",
    "cswap_19",
    "is_zero_1",
    "is_zero_19",
    "less_19",
    "add_19",
    "sub_19",
    "product_5_3",
    "push_bit",
    "fold_digit_4",
    "scan_4_6",
    "scan_3_34",
    "get_points",
    "pick_points_4",
    "wipe_70",
    "wipe_stack_300",
]


@pytest.fixture(
    scope="module",
    params=[pytest.param((t, opt), marks=MARKS[t]) for t in TARGETS for opt in ("speed", "size")],
    ids="-".join,
)
def built(request, tmp_path_factory):
    arguments = [*TARGETS[request.param[0]], "--prime", "251", "--opt", request.param[1]]
    bits = generate(arguments, []).bundle.limb_bits
    entries = [Random(i).getrandbits(20 * bits) for i in range(24)]
    kernels = generate(arguments, OPERATIONS, {"points": (20, entries)})
    with kernels.machine(tmp_path_factory.mktemp("logic")) as machine:
        yield kernels, machine, entries


def test_all_are_proved(built):
    kernels, _, entries = built
    proved = kernels.prove()
    assert {proof.function for proof in proved.proofs} - {"t_wipe_registers"} == {
        f"t_{operation}" for operation in OPERATIONS
    }
    assert proved.tables == {"points": entries}


@pytest.mark.parametrize("limbs", [3, 19])
@pytest.mark.parametrize("bit", [0, 1, 2, 255])
def test_select_and_swap(built, limbs, bit):
    kernels, machine, _ = built
    a, b = (Random(i).randbytes(len(kernels.pack(0, limbs))) for i in (1, 2))
    assert machine.call(f"t_select_{limbs}", Out(len(a)), a, b, bit).out == (b if bit & 1 else a)
    assert list(machine.call(f"t_cswap_{limbs}", ByteArray(a), ByteArray(b), bit).buffers) == (
        [b, a] if bit & 1 else [a, b]
    )


def test_integers(built):
    kernels, machine, _ = built
    bits, pack, random = kernels.bundle.limb_bits, kernels.pack, Random(0)
    size = 1 << 19 * bits
    for trial in range(20):
        a = edgy(random, size) * (trial > 0)
        b = edgy(random, size, a)
        assert machine.call("t_is_zero_19", pack(a, 19)).word & 255 == (a == 0)
        assert machine.call("t_less_19", pack(a, 19), pack(b, 19)).word & 255 == (a < b)
        for name, value in (("add", a + b), ("sub", a - b)):
            result = machine.call(f"t_{name}_19", Out(19 * bits // 8), pack(a, 19), pack(b, 19))
            assert (result.out, result.word & 255) == (pack(value % size, 19), not 0 <= value < size)
        x, y = a >> 14 * bits, b >> 16 * bits
        assert machine.call("t_product_5_3", Out(bits), pack(x, 5), pack(y, 3)).out == pack(x * y, 8)


def test_digits(built):
    _, machine, _ = built
    assert [machine.call("t_push_bit", 5, 0x90, mask).word & 255 for mask in (0x80, 0x40, 0x10, 1)] == [11, 10, 11, 10]
    assert [machine.call("t_fold_digit_4", d).word & 255 for d in range(16)] == [
        abs(2 * d - 15) // 2 for d in range(16)
    ]


def test_tables(built):
    kernels, machine, entries = built
    rows = [kernels.pack(entry, 20) for entry in entries]
    for index, row in enumerate(rows):
        assert machine.call("t_get_points", Out(len(row)), index).out == row
        assert machine.call("t_pick_points_4", Out(len(row)), *divmod(index, 4)).out == row
    for count, limbs in ((4, 6), (3, 34)):
        table = [Random(i).randbytes(len(kernels.pack(0, limbs))) for i in range(count)]
        found = [
            machine.call(f"t_scan_{count}_{limbs}", Out(len(table[0])), b"".join(table), i).out for i in range(count)
        ]
        assert found == table


def test_erasing(built):
    kernels, machine, _ = built
    zeros = kernels.pack(0, 70)
    assert machine.call("t_wipe_70", Out(len(zeros))).out == zeros
    assert machine.call("t_wipe_stack_300").stack >= 300
