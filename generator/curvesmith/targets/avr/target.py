"""The AVR's parts, ABI and tuning."""

from dataclasses import replace
from pathlib import Path

from curvesmith.target import Abi, Part, Target
from curvesmith.targets import abis, tunings
from curvesmith.targets.avr.advice import AvrAdvice
from curvesmith.targets.isa import Isa, read_parts
from curvesmith.targets.platforms import ARDUINO, Platform

_ABI = Abi(frames=(abis.FRAMES_16,), copies_constants_to_ram=True)
_AVR_LIBC = Platform(
    "avr-libc",
    r"""
    sei cli reti ISR wdt_(reset|enable|disable) sleep_(cpu|mode|enable|disable|bod_disable) set_sleep_mode
    power_\w+_(en|dis)able clock_prescale_[gs]et eeprom_(busy_wait|is_ready|(read|write|update)_\w+)
    boot_(is_spm|lock|page|rww|signature|spm)_\w+ (loop_until_)?bit_is_(set|clear) pgm_read_\w+ _delay_[mu]s
    """,
)


def _describe(part: Part) -> Target:
    tuning = replace(tunings.small_part(part), divstep_limbs=3, call_cycles=16, call_bytes=20, interpreter_bytes=260)
    tuning = replace(tuning, ladder_doublings=False)  # they would take 340 bytes to save under 1%
    arduino = ("megaavr",) if "avrxt" in part.features else ()
    return Target(
        **vars(part), package=__package__, abi=_ABI, tuning=tuning, arduino_architectures=arduino, runs_zephyr=False
    )


ISA = Isa(
    name="avr",
    title="AVR",
    summary="8-bit AVR with a multiplier: ATmega, XMEGA, AVR Dx, tinyAVR 0 to 2",
    position=10,
    default_part=Part("avr", "avr", 8, features=frozenset({"any"})),  # its code suits every AVR with a multiplier
    describe=_describe,
    parts=read_parts(Path(__file__).with_name("parts.csv"), "avr", limb_bits=8),
    common_parts=(
        *("atmega16", "atmega168p", "atmega32", "atmega32u4", "atmega324p", "atmega328", "atmega328p"),
        *("atmega64", "atmega644p", "atmega128", "atmega128rfa1", "atmega1280", "atmega1281", "atmega1284p"),
        *("atmega2560", "atxmega32a4", "atxmega64a3", "atxmega128a1", "atxmega128a4u", "atxmega256a3"),
        *("atmega328pb", "atmega4809", "attiny3226", "avr64dd32", "avr128da48"),
    ),
    listed_parts=("atmega328p", "atmega2560", "atmega4809", "atxmega128a1", "attiny3226", "avr128da48"),
    platforms=(_AVR_LIBC, ARDUINO),
    advice=AvrAdvice(),
)
