/* The 16-bit MSP430 instruction set and the hardware multiplier, which at 0x4C0 is MPY32. Loaded by builtin.py.
 * mspdebug has a multiplier only at 0x130, and neither a trace nor CPUX timing; the tests compare the two. */
#include <stdlib.h>
#include <string.h>
#include "watch.h"

enum { PC, SP, SR, CG };
enum { C = 1, Z = 2, N = 4, GIE = 8, V = 0x100 };
enum { MPY = 0, MPYS = 2, MAC = 4, MACS = 6, OP2 = 8, RESLO = 10, RESHI = 12, SUMEXT = 14, MULTIPLIER_SIZE = 16 };
enum { MPY32L = 0x10, MPY32H = 0x12, OP2L = 0x20, OP2H = 0x22, RES0 = 0x24, WIDE_SIZE = 0x2c, WIDE_BASE = 0x4c0 };
enum { RAM_START = 0x1100, ROM_START = 0x4000 };    /* image.ld */
enum mode { REGISTER, INDIRECT, INCREMENT, IMMEDIATE, INDEXED, ABSOLUTE };
enum form { TO_REGISTER, TO_MEMORY, SHIFT, TO_PC, PUSH, CALL, MOVE_TO_MEMORY };

/* Cycles by form and source mode, from TI's user's guides SLAU144 (classic) and SLAU367 (CPUX). */
static const uint8_t CYCLES[2][7][6] = {
    { { 1, 2, 2, 2, 3, 3 }, { 4, 5, 5, 5, 6, 6 }, { 1, 3, 3, 3, 4, 4 }, { 2, 2, 3, 3, 3, 3 },
      { 3, 4, 5, 4, 5, 5 }, { 4, 4, 5, 5, 5, 5 }, { 4, 5, 5, 5, 6, 6 } },
    { { 1, 2, 2, 2, 3, 3 }, { 4, 5, 5, 5, 6, 6 }, { 1, 3, 3, 3, 4, 4 }, { 3, 4, 4, 3, 5, 5 },
      { 3, 3, 3, 3, 4, 4 }, { 4, 4, 4, 4, 5, 6 }, { 3, 4, 4, 4, 5, 5 } },
};

struct cpu {
    uint8_t memory[0x10000];
    uint16_t r[16];
    unsigned cpux, code_end, multiplier;
    uint16_t operation, op1, op2, sumext;
    uint32_t result, upper, wide1, wide2;           /* upper is RES2 and RES3 */
    uint64_t now, ready[4];                         /* in cycles: the present access, and each limb of the result */
    uint64_t begun;                                 /* when OP2L was written, or 0 if OP2H is not awaited */
    struct watch *watch;
    const char *fault;
};

struct operand {
    enum mode mode;
    int reg;            /* or -1 */
    int address;        /* or -1 */
    unsigned constant;
};

static void multiply(struct cpu *cpu)
{
    uint32_t product = cpu->operation & MPYS ? (uint32_t)((int16_t)cpu->op1 * (int16_t)cpu->op2)
                                             : (uint32_t)cpu->op1 * cpu->op2;
    cpu->result = product + (cpu->operation & MAC ? cpu->result : 0);
    if (cpu->operation & MPYS)
        cpu->sumext = cpu->result >> 31 ? 0xffff : 0;
    else
        cpu->sumext = cpu->result < product;
}

/* The unsigned product of 32 by 32 bits, with the delays of SLAU367's table of result availability. */
static void multiply_wide(struct cpu *cpu)
{
    static const unsigned AFTER_LOW[] = { 3, 8, 10, 11 }, AFTER_HIGH[] = { 0, 3, 5, 6 };
    uint64_t product = (uint64_t)cpu->wide1 * cpu->wide2;
    if (cpu->operation != MPY32H || !cpu->begun)
        cpu->fault = "used MPY32 in a mode that is not simulated";
    cpu->result = (uint32_t)product, cpu->upper = (uint32_t)(product >> 32), cpu->sumext = 0;
    for (unsigned i = 0; i < 4; i++) {
        uint64_t low = cpu->begun + AFTER_LOW[i], high = cpu->now + AFTER_HIGH[i];
        cpu->ready[i] = low > high ? low : high;
    }
    cpu->begun = 0;
}

static void await(struct cpu *cpu, unsigned limb)
{
    if (cpu->now < cpu->ready[limb])
        cpu->fault = "used the multiplier before its result was ready";
}

static int is_wide_port(struct cpu *cpu, unsigned offset, int byte)
{
    return cpu->multiplier == WIDE_BASE && !byte && offset >= MULTIPLIER_SIZE && offset < WIDE_SIZE;
}

static unsigned load(struct cpu *cpu, unsigned address, int byte)
{
    unsigned offset = address - cpu->multiplier;
    watch_log(cpu->watch, address);
    cpu->now++;
    if (!byte && address & 1)
        cpu->fault = "read a word at an odd address";
    else if (is_wide_port(cpu, offset, byte) && offset >= RES0) {
        await(cpu, (offset - RES0) / 2);
        return (uint16_t)(((uint64_t)cpu->upper << 32 | cpu->result) >> 8 * (offset - RES0));
    } else if (offset < MULTIPLIER_SIZE) {
        if (offset >= RESLO)
            await(cpu, offset < SUMEXT ? (offset - RESLO) / 2 : 3);
        const uint16_t words[] = { cpu->op2, (uint16_t)cpu->result, (uint16_t)(cpu->result >> 16), cpu->sumext };
        unsigned word = offset < OP2 ? cpu->op1 : words[(offset - OP2) / 2];
        return byte ? word >> 8 * (offset & 1) & 0xff : word;
    } else if (address < RAM_START)
        cpu->fault = "read an address that is neither memory nor a simulated register of the multiplier";
    else
        return cpu->memory[address] | (byte ? 0 : cpu->memory[address + 1] << 8);
    return 0;
}

static void store(struct cpu *cpu, unsigned address, unsigned value, int byte)
{
    unsigned offset = address - cpu->multiplier;
    int wide = is_wide_port(cpu, offset, byte);
    watch_log(cpu->watch, address);
    cpu->now++;
    if (wide || offset < MULTIPLIER_SIZE)
        await(cpu, 3);
    if (address & 1 && (!byte || offset < MULTIPLIER_SIZE))
        cpu->fault = "wrote a word at an odd address";
    else if (offset < OP2)
        cpu->operation = (uint16_t)offset, cpu->op1 = (uint16_t)value;
    else if (wide && offset == MPY32L)
        cpu->operation = MPY32L, cpu->wide1 = (cpu->wide1 & 0xffff0000) | value;
    else if (wide && offset == MPY32H)
        cpu->operation = MPY32H, cpu->wide1 = (cpu->wide1 & 0xffff) | value << 16;
    else if (wide && offset == OP2L)
        cpu->begun = cpu->now, cpu->wide2 = (cpu->wide2 & 0xffff0000) | value;
    else if (wide && offset == OP2H)
        cpu->wide2 = (cpu->wide2 & 0xffff) | value << 16, multiply_wide(cpu);
    else if (offset == OP2 && cpu->operation < OP2) {
        cpu->op2 = (uint16_t)value, multiply(cpu);
        for (unsigned i = 0; i < 4; i++)
            cpu->ready[i] = cpu->now + 3;
    } else if (offset == RESLO)
        cpu->result = (cpu->result & 0xffff0000) | value;
    else if (offset == RESHI)
        cpu->result = (cpu->result & 0xffff) | value << 16;
    else if (address < RAM_START || address >= ROM_START)
        cpu->fault = "wrote to an address that is neither RAM nor a simulated register of the multiplier";
    else {
        cpu->memory[address] = (uint8_t)value;
        if (!byte)
            cpu->memory[address + 1] = (uint8_t)(value >> 8);
    }
}

static unsigned fetch(struct cpu *cpu)
{
    unsigned at = cpu->r[PC] & ~1u;
    cpu->r[PC] += 2;
    cpu->now++;
    return cpu->memory[at] | cpu->memory[at + 1] << 8;
}

static struct operand indexed(struct cpu *cpu, int reg)
{
    unsigned base = reg == SR ? 0 : cpu->r[reg];
    return (struct operand){ reg == SR ? ABSOLUTE : INDEXED, -1, (int)((base + fetch(cpu)) & 0xffff), 0 };
}

static struct operand source(struct cpu *cpu, int reg, unsigned bits, int byte)
{
    static const uint16_t GENERATED[2][4] = { { 0, 0, 4, 8 }, { 0, 1, 2, 0xffff } };
    if (reg == CG || (reg == SR && bits > 1))
        return (struct operand){ REGISTER, -1, -1, GENERATED[reg - SR][bits] };
    if (bits == 0)
        return (struct operand){ REGISTER, reg, -1, 0 };
    if (bits == 1)
        return indexed(cpu, reg);
    if (bits == 3 && reg == PC)
        return (struct operand){ IMMEDIATE, -1, -1, fetch(cpu) };
    struct operand operand = { bits == 2 ? INDIRECT : INCREMENT, -1, cpu->r[reg], 0 };
    if (bits == 3)
        cpu->r[reg] += byte && reg != SP ? 1 : 2;
    return operand;
}

static unsigned get(struct cpu *cpu, struct operand from, int byte)
{
    if (from.address >= 0)
        return load(cpu, (unsigned)from.address, byte);
    return (from.reg >= 0 ? cpu->r[from.reg] : from.constant) & (byte ? 0xff : 0xffff);
}

static void put(struct cpu *cpu, struct operand to, unsigned value, int byte)
{
    value &= byte ? 0xff : 0xffff;
    if (to.address >= 0)
        store(cpu, (unsigned)to.address, value, byte);
    else if (to.reg >= 0 && to.reg != CG)
        cpu->r[to.reg] = (uint16_t)value;
}

static void set_flags(struct cpu *cpu, unsigned value, unsigned sign, unsigned carry, unsigned overflow)
{
    unsigned flags = (carry ? C : 0) | (value & (2 * sign - 1) ? 0 : Z) | (value & sign ? N : 0) | (overflow ? V : 0);
    cpu->r[SR] = (uint16_t)((cpu->r[SR] & ~(C | Z | N | V)) | flags);
}

static unsigned jump(struct cpu *cpu, unsigned op)
{
    unsigned sr = cpu->r[SR], less = !(sr & N) != !(sr & V);
    const unsigned taken[] = { !(sr & Z), sr & Z, !(sr & C), sr & C, sr & N, !less, less, 1 };
    if (taken[op >> 10 & 7])
        cpu->r[PC] += 2 * ((op & 0x1ff) - (op & 0x200));
    watch_log(cpu->watch, JUMP | cpu->r[PC]);
    return 2;
}

static unsigned one_operand(struct cpu *cpu, unsigned op)
{
    int byte = op >> 6 & 1;
    struct operand operand = source(cpu, op & 15, op >> 4 & 3, byte);
    unsigned sign = byte ? 0x80 : 0x8000, kind = op >> 7 & 7, value = get(cpu, operand, byte), result;
    if (kind >= 4) {                                /* PUSH, CALL */
        cpu->r[SP] -= 2;
        store(cpu, cpu->r[SP], kind == 4 ? value : cpu->r[PC], byte);
        if (kind == 5)
            watch_log(cpu->watch, JUMP | (cpu->r[PC] = (uint16_t)value));
        return CYCLES[cpu->cpux][kind == 4 ? PUSH : CALL][operand.mode];
    }
    if (kind == 1)                                  /* SWPB */
        result = value >> 8 | value << 8;
    else if (kind == 3) {                           /* SXT */
        result = (uint16_t)(int8_t)value;
        set_flags(cpu, result, sign, result, 0);
    } else {                                        /* RRC, RRA */
        result = value >> 1 | (kind == 2 ? value & sign : cpu->r[SR] & C ? sign : 0);
        set_flags(cpu, result, sign, value & 1, 0);
    }
    put(cpu, operand, result, byte);
    return CYCLES[cpu->cpux][SHIFT][operand.mode];
}

static unsigned two_operands(struct cpu *cpu, unsigned op)
{
    enum { MOV = 4, ADD, ADDC, SUBC, SUB, CMP, DADD, BIT, BIC, BIS, XOR, AND };
    int byte = op >> 6 & 1;
    unsigned sign = byte ? 0x80 : 0x8000, mask = 2 * sign - 1, kind = op >> 12;
    struct operand from = source(cpu, op >> 8 & 15, op >> 4 & 3, byte);
    unsigned a = get(cpu, from, byte);
    struct operand to = op & 0x80 ? indexed(cpu, op & 15) : (struct operand){ REGISTER, op & 15, -1, 0 };
    unsigned b = kind == MOV ? 0 : get(cpu, to, byte), result = a;

    if (kind >= ADD && kind <= CMP) {
        a ^= kind >= SUBC ? mask : 0;
        result = a + b + (kind == ADD ? 0 : kind >= SUB ? 1 : cpu->r[SR] & C);
        set_flags(cpu, result, sign, result > mask, (a ^ result) & (b ^ result) & sign);
    } else if (kind == BIT || kind >= XOR) {
        result = kind == XOR ? a ^ b : a & b;
        set_flags(cpu, result, sign, result, kind == XOR && a & b & sign);
    } else if (kind == BIC || kind == BIS)
        result = kind == BIC ? b & ~a : b | a;
    else if (kind == DADD)
        cpu->fault = "DADD is not simulated";
    if (kind != CMP && kind != BIT)
        put(cpu, to, result, byte);
    if (to.reg == PC)
        watch_log(cpu->watch, JUMP | cpu->r[PC]);

    enum form in_memory = kind == MOV || kind == CMP || kind == BIT ? MOVE_TO_MEMORY : TO_MEMORY;
    return CYCLES[cpu->cpux][op & 0x80 ? in_memory : to.reg == PC ? TO_PC : TO_REGISTER][from.mode];
}

struct cpu *sim_open(const char *core, const uint8_t *code, unsigned size, unsigned multiplier)
{
    struct cpu *cpu = calloc(1, sizeof *cpu);
    memcpy(cpu->memory, code, size);
    cpu->cpux = !strcmp(core, "cpux");
    cpu->code_end = size;
    cpu->multiplier = multiplier;
    return cpu;
}

uint8_t *sim_memory(struct cpu *cpu) { return cpu->memory; }

void sim_close(struct cpu *cpu) { free(cpu); }

static void push(struct cpu *cpu, unsigned value)
{
    cpu->memory[--cpu->r[SP]] = (uint8_t)(value >> 8);
    cpu->memory[--cpu->r[SP]] = (uint8_t)value;
}

const char *sim_call(struct cpu *cpu, struct watch *w)
{
    struct marks marks = { 0, 0 };
    watch_start(w);
    cpu->watch = w;
    memset(cpu->memory + w->floor, PAINT, w->top - w->floor);
    memset(cpu->r, PAINT, sizeof cpu->r);
    cpu->r[PC] = (uint16_t)w->entry, cpu->r[SP] = (uint16_t)w->top, cpu->r[SR] = GIE, cpu->r[CG] = 0;
    cpu->operation = MPY, cpu->op1 = cpu->op2 = PAINT;
    cpu->upper = cpu->wide1 = cpu->wide2 = cpu->multiplier == WIDE_BASE ? PAINT : 0;
    multiply(cpu);
    memset(cpu->ready, 0, sizeof cpu->ready);
    for (unsigned i = w->count; i--;)
        if (i < 4)
            cpu->r[12 + i] = (uint16_t)w->arguments[i];
        else
            push(cpu, w->arguments[i]);
    unsigned sp = cpu->r[SP];
    push(cpu, w->stop);

    while (cpu->r[PC] != w->stop) {
        int enabled = cpu->r[SR] & GIE;
        if (cpu->r[PC] < ROM_START || cpu->r[PC] >= cpu->code_end || cpu->r[PC] & 1)
            return "jumped out of the program";
        w->pc = cpu->r[PC];
        if (cpu->r[SP] < w->floor)
            return "ran out of RAM for the stack";
        if (cpu->r[SP] < w->low)
            w->low = cpu->r[SP];
        if (w->interrupts && enabled) {             /* a handler could have multiplied just now */
            cpu->operation = MPYS, cpu->op1 = cpu->op2 = (uint16_t)(0xa5a5 + w->cycles);
            cpu->begun = 0;
            multiply(cpu);
        }
        cpu->now = w->cycles;
        unsigned op = fetch(cpu), cycles;
        if (op >= 0x4000)
            cycles = two_operands(cpu, op);
        else if (op >= 0x2000)
            cycles = jump(cpu, op);
        else if (op >= 0x1000 && op < 0x1300)
            cycles = one_operand(cpu, op);
        else
            return "met an instruction that is undefined or MSP430X";
        if (cpu->fault)
            return cpu->fault;
        watch_step(w, &marks, cycles, enabled);
        if (w->cycles > w->limit)
            return "did not return";
    }
    w->value = cpu->r[12];
    const uint32_t others[] = { cpu->r[SR], cpu->op1, cpu->op2, cpu->result & 0xffff, cpu->result >> 16, cpu->sumext,
                                cpu->wide1 & 0xffff, cpu->wide1 >> 16, cpu->wide2 & 0xffff, cpu->wide2 >> 16,
                                cpu->upper & 0xffff, cpu->upper >> 16 };
    for (unsigned i = 0; i < 12; i++)
        w->registers[i] = cpu->r[4 + i];
    memcpy(w->registers + 12, others, sizeof others);
    if (cpu->r[SP] != sp)
        return "returned with the stack pointer moved";
    if (w->interrupts && !(cpu->r[SR] & GIE))
        return "returned with interrupts masked";
    return watch_finish(w, &marks, cpu->memory);
}
