"""Changes assembly at random, and holds what the verifier then reads to what real assemblers make of it."""

import re
import subprocess
from dataclasses import dataclass
from functools import cache

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

CLANG = "clang-19 --target="
_WORD = re.compile(r"[\w.%$]+")
_NUMBER = re.compile(r"-?\b(?:0x[0-9a-f]+|\d+)\b|(?<=[a-z])\d+\b")
_EDGES = (0, 1, 2, 3, 4, 7, 8, 13, 15, 16, 31, 32, 63, 64, 255, 256, 257, 1020, 1024, 4095, 4096, 0xFFFF, 0xFF00FF00)
_SPELLINGS = ("{}", "{}", "{:#x}", "-{}", "0{}", "{:#X}", "0b{:b}", "+{}", "{}+1", "({})", "{}u", "{}.0", "'{}'")
_SCRAPS = (
    *" \t;$@{}#!,:.-+*/'\"\\0()[]%&=\r\n\f\v\0\u00a0\u0663\u2028",
    *("//", "/*", "*/", "/**/", "//@", "??/", "\\\n", "%:", "##", ".w", "1:", "__LINE__", "linux", "; nop", " $ nop"),
)
_LINES = (
    *("#if 0", "#else", "#endif", "#define r4 r5", "#include <x.h>", '# 1 "x"', "#if defined(__AVR_HAVE_ELPMX__)"),
    *(".text", ".data", ".previous", ".balign 16", ".arm", ".syntax divided", ".code32", ".rept 2", ".end", ".if 0"),
    *(".weak t_fe_add", ".set t_fe_add, t_fe_sub", "t_fe_mul:", "1:", "4294967297:", "/*", "*/", "// */ nop"),
)
_BANKS = ("r", "s", "%r", "%xmm", "%zmm", "%k", "a", "t", "x")
_NAMED = "zero|ra|xzr|lr|sp|pc|%rax|%rbx|%rcx|%rdx|%rsi|%rdi|%rbp|%rsp"
_SHAPES = "N|#N|$N|&N|Y+N|Z+N|N(R)|(R)|@R|@R+|[R]|[R, #N]|[sp, #N]!|R!|{R}|{r0, R}|{R, lr}|{R, pc}|lsl #N|lsr #N|asr #N"
_SHAPES += "|[R, R]|(R|N)"
_FIXED = (
    "X|X+|Y|Y+|Z|Z+|{lr}|{pc}|APSR_nzcvqg|0xecbd0a10|0xecfd0b20|0x4cb2|0x41b1|0x4fbe|0x0130|0xfffe|1b|1f|#1b|t_fe_mul"
    "|#t_fe_mul|#t_table_k|lo8(t_table_k)|hi8(t_table_k)|hh8(t_table_k)|t_table_k(%rip)|#:lower16:t_table_k"
    "|#:upper16:t_table_k|#:lower16:(t_table_k - . - 12)|#:upper16:(t_table_k - . - 8)|APSR_nzcvq|[sp]|cs|cc"
    "|t_table_k|t_table_k)|t_fe_mul)|v0.2d|v31.2d|#34|#48|lsl #48|[r1, r7]|[r2]|[sp, #1020]|{r0, r7}|r3!|[sp, #-16]!"
)


def kind_of(line):
    """Lines are drawn kind by kind, so that the one .size of a table is changed as often as all additions."""
    return re.match(r"\s*(//@ \w+|//|/?\*|[#.]?[a-z][\w.]*(?![\w:])|\d|\w|)", line)[1]


def changed(line, lines, random):
    """One line, changed in its characters, a number, a word or an operand; or with a line more, or none."""
    at, other = random.randint(0, len(line)), random.choice(lines)

    def replace(pattern, new):
        found = list(re.finditer(pattern, line))
        match = random.choice(found) if found else None
        return line[: match.start()] + new(match[0]) + line[match.end() :] if match else line

    def number(_):
        value = random.choice(_EDGES) + random.choice((0, 0, 0, 0, 1 << 8, 1 << 16, 1 << 31, 1 << 32, 1 << 64))
        return random.choice(_SPELLINGS).format(random.choice((value, value, -value % 2**32)))

    operand = r"(?<= )[^\s,/]+"
    return random.choice(
        (
            lambda: line[:at] + random.choice(_SCRAPS) + line[at:],
            lambda: line[:at] + line[at + 1 :],
            lambda: line + random.choice(_SCRAPS) + other,
            lambda: replace(_NUMBER, number),
            lambda: replace(_NUMBER, number),
            lambda: replace(_WORD, str.upper),
            lambda: replace(_WORD, lambda _: random.choice(_WORD.findall(other) or [""])),
            lambda: replace(operand, lambda _: random.choice(re.findall(operand, other) or [""])),
            lambda: replace(r"(?<=^    )[a-z.]+", lambda _: (other.split() or [""])[0]),
            lambda: replace(r"(?<=^    )[a-z.]+", lambda name: name + random.choice(("s", ".w", "w", ".b", "i"))),
            lambda: f"{random.choice((other, *random.sample(_LINES, 1)))}\n{line}",
            lambda: "",
        )
    )()


def mutated(text, accepts, random, attempts):
    """Each line of the text, after those of so many changes that `accepts` lets through; and how many it did."""
    original = text.split("\n")
    lines, kinds, kept = list(original), {}, 0
    for i, line in enumerate(original):
        kinds.setdefault(kind_of(line), []).append(i)
    for _ in range(attempts):
        i = random.choice(random.choice(list(kinds.values())))
        before = lines[i]
        lines[i] = changed(before, original, random)
        if lines[i] != before and accepts("\n".join(lines)):
            kept += 1
        else:
            lines[i] = before
    return lines, kept


def instructions(syntax, random, count):
    """For each form of the grammar, so many instructions whose operands lie at the edges of what it takes."""
    numbers = {
        sign * edge + step for edge in (*_EDGES, 1 << 15, 1 << 31, 1 << 64) for sign in (1, -1) for step in (0, -1)
    }
    numbers = [text for number in sorted(numbers) for text in (str(number), hex(number))]
    registers = [*(f"{bank}{i}" for bank in _BANKS for i in range(32)), *_NAMED.split("|")]
    pool = [
        shape.replace("R", random.choice(registers)).replace("N", random.choice(numbers))
        for shape in _SHAPES.split("|")
        for _ in range(1500 if "R" in shape and len(shape) > 1 else 300)
    ]
    pool = sorted({*pool, *registers, *_FIXED.split("|")})
    known = {("label", "1b"), ("label", "1f"), ("function", "t_fe_mul"), ("table", "t_table_k")}

    @cache
    def taken(kind):
        return [text for text in pool if (named := kind.references(text)) is not None and known.issuperset(named)]

    for mnemonic, forms in syntax.instructions.items():
        for kinds in forms:
            assert all(map(taken, kinds)), f"add a shape of operand that {mnemonic} takes"
            for _ in range(count):
                yield f"    {mnemonic} {', '.join(random.choice(taken(kind)) for kind in kinds)}"


def run(command, *arguments):
    return subprocess.run([*command.split(), *arguments], capture_output=True, text=True)


def assemble(command, path, lines, original):
    """Write and assemble the lines. A change at which the assembler stops harms nobody, and is taken back."""
    while True:
        path.write_text("\n".join(lines), encoding="utf-8", newline="")
        done = run(command, "-c", path, "-o", path.with_suffix(".o"))
        if done.returncode == 0:
            return path.with_suffix(".o")
        owners = [i for i, line in enumerate(lines) for _ in line.split("\n")]
        errors = {owners[int(n) - 1] for n in re.findall(r"\.S:(\d+):(?:\d+:)? [Ee]rror", done.stderr)}
        assert any(lines[i] != original[i] for i in errors), done.stderr
        lines = [original[i] if i in errors else line for i, line in enumerate(lines)]


@dataclass(frozen=True)
class Symbol:
    """A symbol that fills a section."""

    section: str
    flags: int
    alignment: int
    kind: str
    binding: str

    @classmethod
    def function(cls, name, alignment):
        return cls(f".text.{name}", SH_FLAGS.SHF_ALLOC | SH_FLAGS.SHF_EXECINSTR, alignment, "STT_FUNC", "STB_GLOBAL")

    @classmethod
    def table(cls, section, alignment):
        return cls(section, SH_FLAGS.SHF_ALLOC, alignment, "STT_OBJECT", "STB_LOCAL")


def symbols_of(path):
    """An object's symbols, which must be all defined, and must account for every byte that is loaded."""
    with path.open("rb") as file:
        elf, found = ELFFile(file), {}
        for symbol in elf.get_section_by_name(".symtab").iter_symbols():
            kind, binding = symbol["st_info"]["type"], symbol["st_info"]["bind"]
            is_mark = binding == "STB_LOCAL" and (kind in ("STT_SECTION", "STT_FILE") or symbol.name[:1] in "$.")
            if is_mark or symbol.name in ("__do_copy_data", "__do_clear_bss"):  # clang asks every AVR file for these
                continue
            section = elf.get_section(symbol["st_shndx"])
            thumb = kind == "STT_FUNC" and elf["e_machine"] == "EM_ARM"
            assert symbol["st_value"] == thumb, symbol.name
            padding = 2 * (thumb or elf["e_machine"] == "EM_RISCV")  # GNU as pads code to a word
            assert section["sh_size"] - symbol["st_size"] in (0, padding), symbol.name
            found[symbol.name] = Symbol(section.name, section["sh_flags"], section["sh_addralign"], kind, binding)
        loaded = {
            each.name for each in elf.iter_sections() if each["sh_flags"] & SH_FLAGS.SHF_ALLOC and each["sh_size"]
        }
    assert loaded - {".note.gnu.property", ".eh_frame"} == {symbol.section for symbol in found.values()}
    return found
