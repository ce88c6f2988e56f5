"""A linked ELF file: its symbols and what it loads."""

import bisect
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile


class Image:
    """A linked program. `symbols` has addresses as the linker gives them: in bytes, and odd for a Thumb function."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.symbols: dict[str, int] = {}
        functions: dict[int, str] = {}
        sizes: dict[int, tuple[str, int]] = {}
        with path.open("rb") as file:
            elf = ELFFile(file)
            sections = list(elf.iter_sections())
            code = {index for index, section in enumerate(sections) if section["sh_flags"] & SH_FLAGS.SHF_EXECINSTR}
            table = elf.get_section_by_name(".symtab")
            for symbol in table.iter_symbols() if table else ():
                name, address, info = symbol.name, symbol["st_value"], symbol["st_info"]
                if not name or name.startswith(("$", ".L")) or symbol["st_shndx"] == "SHN_UNDEF":
                    continue
                self.symbols[name] = address
                if symbol["st_shndx"] not in code:
                    continue
                start = address & ~1 if elf["e_machine"] == "EM_ARM" else address
                if info["type"] == "STT_FUNC" or (info["bind"] == "STB_GLOBAL" and start not in functions):
                    functions[start], sizes[start] = name, (name, symbol["st_size"])
            self.segments: list[tuple[int, bytes]] = [
                (segment["p_paddr"], segment.data()) for segment in elf.iter_segments("PT_LOAD") if segment["p_filesz"]
            ]
            self.flash: int = sum(
                section["sh_size"]
                for section in sections
                if section["sh_type"] == "SHT_PROGBITS"
                and section["sh_flags"] & SH_FLAGS.SHF_ALLOC
                and section.name != ".eh_frame"
            )
        self.function_sizes = list(sizes.values())
        self._starts = sorted(functions)
        self._names = [functions[start] for start in self._starts]

    def locate(self, address: int) -> tuple[str, int]:
        """The function that holds `address`, and the offset into it."""
        index = bisect.bisect_right(self._starts, address) - 1
        return (self._names[index], address - self._starts[index]) if index >= 0 else ("?", address)

    def describe(self, address: int) -> str:
        """Such as `p256_ecdh+0x1c`."""
        name, offset = self.locate(address)
        return f"{name}+{offset:#x}"

    def flat(self, size: int) -> bytes:
        """What is loaded into the first `size` bytes, with 0xff in the gaps and nothing after the last byte."""
        memory = bytearray()
        for address, data in sorted(self.segments):
            if address < size:
                memory = memory.ljust(address, b"\xff") + data
        return bytes(memory)

    def read(self, address: int, size: int) -> bytes:
        """Loaded bytes; fewer at the end of a segment."""
        for start, data in self.segments:
            if start <= address < start + len(data):
                return data[address - start : address - start + size]
        return b""
