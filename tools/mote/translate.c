/*
 * RDI points to the data space, RSI to the flags (a byte each), and RDX counts the cycles left.
 * R8 to R11 hold the four pointers, RAX and RCX are scratch, and the rest hold the registers that
 * a block changes most. The x86's own flags match the
 * AVR's, and one is stored only if something may read it before it is written again.
 */
#include "tools/mote/translate.h"

#include <stddef.h>

#include "tools/mote/plan.h"
#include "tools/mote/registers.h"
#include "tools/mote/x86.h"

#define ALIGNMENT 16
#define NO_WORD   UINT32_MAX

/* From RSI. */
#define FIELD(name) ((int32_t)offsetof(core, name) - (int32_t)offsetof(core, avr.sreg))

typedef struct {
    x86 x, aside;
    const mote_image *image;
    const avr_t *avr; /* for its handlers */
    translation *all;
    const instruction *now;
    const ram_access *access;
    uint8_t holders[REGISTERS]; /* the x86's register for each, or 0 if it is in memory */
    bool next_takes_carry;
    bool has_product;     /* in AX, from the instruction before */
    uint32_t cycles;      /* from the block's start to `now` */
    unsigned wanted;      /* the flags that `now` must store */
    bool has_carry;       /* the x86's is the AVR's */
    uint32_t spin_cycles; /* as in the plan */
    uint32_t goes_on_to;  /* the word that follows the block's code, or NO_WORD */
} writer;

#define PUT(...)                   X86(&w->x, __VA_ARGS__)
#define DATA(opcode, reg, address) with_data(w, opcode, reg, address)
#define STATE(opcode, reg, offset) x86_memory(&w->x, opcode, reg, RSI, offset)

/* ---- Registers that are held ---- */

static unsigned holder_of(const writer *w, int32_t address)
{
    return address < REGISTERS ? w->holders[address] : 0;
}

static void with_data(writer *w, unsigned opcode, unsigned reg, int32_t address)
{
    if (holder_of(w, address))
        x86_byte_registers(&w->x, opcode, reg, holder_of(w, address));
    else
        x86_memory(&w->x, opcode, reg, RDI, address);
}

/* opcode held, the byte at `address` */
static void with_held(writer *w, unsigned opcode, int32_t held, int32_t address)
{
    if (holder_of(w, address))
        x86_byte_registers(&w->x, opcode, w->holders[held], w->holders[address]);
    else
        x86_byte_memory(&w->x, opcode, w->holders[held], address);
}

/* Loads them all, or stores them. */
static void move_held(writer *w, enum x86_opcode opcode)
{
    for (int32_t reg = 0; reg < REGISTERS; reg++)
        if (w->holders[reg])
            x86_byte_memory(&w->x, opcode, w->holders[reg], reg);
}

static void hold(writer *w, uint32_t registers)
{
    static const uint8_t spare[MOST_HELD] = {RBX, RBP, R12, R13, R14, R15};

    for (unsigned reg = 0, n = 0; reg < REGISTERS; reg++)
        w->holders[reg] = registers >> reg & 1 ? spare[n++] : 0;
    move_held(w, WIDEN_BYTE);
}

static void let_go(writer *w)
{
    move_held(w, STORE_BYTE);
    memset(w->holders, 0, sizeof w->holders);
}

/* ---- Leaving a block ---- */

static void with_cycles_left(writer *w, enum x86_member operation, uint32_t cycles)
{
    _Static_assert(3 * BLOCK_WORDS + 1 <= INT8_MAX, "a block's cycles fit a signed byte");
    PUT(0x48, 0x83, (uint8_t)(0xc0 | operation << 3 | EDX), (uint8_t)cycles);
}

static void spend(writer *w, uint32_t cycles)
{
    if (cycles)
        with_cycles_left(w, X_SUB, cycles);
}

static void load_constant(writer *w, enum x86_register reg, uint32_t value)
{
    PUT((uint8_t)(0xb8 | reg));
    x86_long(&w->x, value);
}

static void stop(writer *w, uint32_t word, uint32_t cycles, enum block_ending ending)
{
    spend(w, cycles);
    load_constant(w, EAX, word | (uint32_t)ending << 16);
    PUT(0xc3); /* ret */
}

/* Swaps the code that runs with the code for what seldom happens, which is kept out of its way. */
static void swap_aside(writer *w)
{
    x86 x = w->x;

    w->x = w->aside;
    w->aside = x;
}

/* What is written until swap_aside runs only on that condition. */
static void aside_if(writer *w, enum x86_condition condition)
{
    x86_land(&w->aside, x86_jump_if(&w->x, condition));
    swap_aside(w);
}

/* A jump to a missing block leads to a stop, which is followed by this. Both are places in `code`.
 */
typedef struct {
    uint32_t jump, earlier;
} waiting_jump;

static void aim(writer *w, uint8_t *jump, uint32_t word)
{
    translation *t = w->all;
    waiting_jump waiting = {(uint32_t)(jump - t->code), t->waiting[word]};

    if (t->starts[word]) {
        x86_land(&(x86){t->code + t->starts[word]}, jump);
        return;
    }
    x86_land(&w->aside, jump);
    swap_aside(w);
    stop(w, word, 0, BLOCK_MISSING);
    t->waiting[word] = (uint32_t)(w->x.at - t->code);
    x86_bytes(&w->x, &waiting, sizeof waiting);
    swap_aside(w);
}

static void link_waiting(translation *t, uint32_t word)
{
    for (waiting_jump waiting; t->waiting[word]; t->waiting[word] = waiting.earlier) {
        memcpy(&waiting, t->code + t->waiting[word], sizeof waiting);
        x86_land(&(x86){t->code + t->starts[word]}, t->code + waiting.jump);
    }
}

/* Ends the block. */
static void go_to(writer *w, uint32_t word, uint32_t cycles)
{
    spend(w, cycles);
    w->goes_on_to = word;
}

/* To the word in EAX. */
static void go_to_computed(writer *w, uint32_t cycles)
{
    spend(w, cycles);
    PUT(0x48, 0x8d, 0x0d); /* lea rcx, code */
    x86_distance(&w->x, w->all->code);
    PUT(0x44, 0x8b, 0x84, 0x81); /* mov r8d, [rcx + 4 * rax + ...] */
    x86_long(&w->x, (uint32_t)(offsetof(translation, starts) - offsetof(translation, code)));
    PUT(0x4c, 0x01, 0xc1, 0xff, 0xe1); /* add rcx, r8; jmp rcx */
}

/* Zero unless the image has been followed through the word in EAX. */
static void compare_is_code(writer *w)
{
    PUT(0x48, 0xb9); /* mov rcx, ... */
    x86_quad(&w->x, (uintptr_t)w->image->is_code);
    PUT(0x80, 0x3c, 0x01, 0); /* cmp byte [rcx + rax], 0 */
}

/* Each turn of the loop leaves all as it was, so only the last in the burst need run. */
static void skip_spinning(writer *w)
{
    PUT(0x8d, 0x42, 0xff, 0x85, 0xc0); /* lea eax, [rdx - 1]; test eax, eax */

    uint8_t *has_ended = x86_jump_if(&w->x, IF_SIGN);

    load_constant(w, ECX, w->spin_cycles);
    PUT(0x31, 0xd2, 0xf7, 0xf1, 0xff, 0xc2); /* xor edx, edx; div ecx; inc edx */
    x86_land(&w->x, has_ended);
}

static void branch_if(writer *w, enum x86_condition condition)
{
    const instruction *i = w->now;

    PUT(0x48, 0x8d, 0x52, (uint8_t) - (w->cycles + i->taken_cycles)); /* lea rdx, [rdx - ...] */
    aim(w, x86_jump_if(&w->x, condition), i->target);
    with_cycles_left(w, X_ADD, i->taken_cycles - i->cycles);
    if (w->spin_cycles)
        skip_spinning(w);
    go_to(w, i->next, 0);
}

/* The instruction must have changed nothing yet. */
static void leave_to_simavr_if(writer *w, enum x86_condition condition)
{
    aside_if(w, condition);
    move_held(w, STORE_BYTE);
    stop(w, w->now->at, w->cycles, BLOCK_STEP);
    swap_aside(w);
}

/* ---- Flags ---- */

static void set_flag(writer *w, unsigned bit, enum x86_condition condition)
{
    if (w->wanted >> bit & 1)
        STATE(SET_IF | condition, 0, (int32_t)bit);
}

static void set_flag_to(writer *w, unsigned bit, uint8_t value)
{
    if (w->wanted >> bit & 1) {
        STATE(STORE_BYTE_CONSTANT, 0, (int32_t)bit);
        PUT(value);
    }
}

static void load_carry(writer *w)
{
    if (!w->has_carry) {
        STATE(WIDEN_BYTE, ECX, S_C);
        PUT(0xd1, 0xe9); /* shr ecx, 1 */
    }
}

static void store_flags(writer *w)
{
    /* SBC and CPC can only clear Z. */
    bool chains_zero = w->now->reads & w->wanted & FLAG_Z;

    w->has_carry = w->now->writes & FLAG_C && !chains_zero && !(w->wanted & FLAG_H);
    if (!w->has_carry || !w->next_takes_carry)
        set_flag(w, S_C, IF_CARRY);
    set_flag(w, S_N, IF_SIGN);
    set_flag(w, S_V, IF_OVERFLOW);
    set_flag(w, S_S, IF_LESS);
    if (chains_zero)
        PUT(0x0f, 0x94, 0xc1); /* setz cl */
    else
        set_flag(w, S_Z, IF_ZERO);
    if (w->wanted & FLAG_H) {
        PUT(0x9f, 0xf6, 0xc4, 0x10); /* lahf; test ah, the auxiliary carry */
        set_flag(w, S_H, IF_NOT_ZERO);
    }
    if (chains_zero)
        STATE(X_AND << 3, CL, S_Z);
}

/* ---- Arithmetic ---- */

static void binary(writer *w, enum x86_member operation)
{
    const instruction *i = w->now;

    if (i->reads & FLAG_C)
        load_carry(w);
    if (i->is_immediate) {
        DATA(BYTE_CONSTANT_GROUP, operation, i->d);
        PUT((uint8_t)i->k);
    } else if (i->operation == OP_CPC) {
        DATA(WIDEN_BYTE, EAX, i->d);
        DATA(operation << 3 | 2, AL, i->r);
    } else if (w->holders[i->d]) {
        with_held(w, operation << 3 | 2, i->d, i->r);
    } else if (w->holders[i->r]) {
        with_held(w, operation << 3, i->r, i->d);
    } else {
        DATA(WIDEN_BYTE, EAX, i->r);
        DATA(operation << 3, AL, i->d);
    }
    store_flags(w);
}

static void unary(writer *w, enum x86_opcode group, enum x86_member operation)
{
    DATA(group, operation, w->now->d);
    store_flags(w);
}

/* V is N ^ C, and so S is C. `form` is the x86's operand byte for shifting AL. */
static void shift_right(writer *w, uint8_t form)
{
    if (w->now->reads & FLAG_C)
        load_carry(w);
    DATA(WIDEN_BYTE, EAX, w->now->d);
    PUT(0xd0, form);
    DATA(STORE_BYTE, AL, w->now->d);
    set_flag(w, S_C, IF_CARRY);
    set_flag(w, S_S, IF_CARRY);
    w->has_carry = !(w->wanted & (FLAG_Z | FLAG_N | FLAG_V));
    if (w->has_carry)
        return;
    PUT(0x19, 0xc9, 0x84, 0xc0); /* sbb ecx, ecx; test al, al */
    set_flag(w, S_Z, IF_ZERO);
    set_flag(w, S_N, IF_SIGN);
    PUT(0x30, 0xc8); /* xor al, cl */
    set_flag(w, S_V, IF_SIGN);
}

/* To EAX, a byte at a time: a wide load would wait for two narrow stores. */
static void load_halves(writer *w, int32_t high, int32_t low)
{
    DATA(WIDEN_BYTE, EAX, high);
    DATA(WIDEN_BYTE, ECX, low);
    PUT(0xc1, 0xe0, 8, 0x09, 0xc8); /* shl eax, 8; or eax, ecx */
}

static void load_pair(writer *w, int32_t low)
{
    load_halves(w, low + 1, low);
}

static void add_to_pair(writer *w, enum x86_member operation)
{
    load_pair(w, w->now->d);
    PUT(0x66, 0x83, (uint8_t)(0xc0 | operation << 3), (uint8_t)w->now->k); /* operation ax, k */
    DATA(STORE_WORD, EAX, w->now->d);
    store_flags(w);
}

static void multiply(writer *w)
{
    DATA(WIDEN_BYTE, EAX, w->now->d);
    DATA(UNARY_GROUP, X_MUL, w->now->r);
    DATA(STORE_WORD, EAX, 0);
    if (w->wanted)
        PUT(0x66, 0x85, 0xc0); /* test ax, ax */
    set_flag(w, S_C, IF_SIGN);
    set_flag(w, S_Z, IF_ZERO);
}

static void copy(writer *w, int32_t to, int32_t from)
{
    if (holder_of(w, to)) {
        with_held(w, WIDEN_BYTE, to, from);
    } else if (holder_of(w, from)) {
        with_held(w, STORE_BYTE, from, to);
    } else {
        DATA(WIDEN_BYTE, EAX, from);
        DATA(STORE_BYTE, AL, to);
    }
}

static void test_bit(writer *w)
{
    DATA(UNARY_GROUP, X_TEST, w->now->d);
    PUT((uint8_t)(1u << w->now->bit));
}

static void load_bit(writer *w)
{
    DATA(WIDEN_BYTE, EAX, w->now->d);
    STATE(WIDEN_BYTE, ECX, S_T);
    PUT(0x24, (uint8_t) ~(1u << w->now->bit)); /* and al, the other bits */
    PUT(0xc1, 0xe1, w->now->bit, 0x09, 0xc8);  /* shl ecx, bit; or eax, ecx */
    DATA(STORE_BYTE, AL, w->now->d);
}

static void read_sreg(writer *w)
{
    /* A byte at a time, as in load_halves. */
    STATE(WIDEN_BYTE, EAX, S_I);
    for (int bit = S_I - 1; bit >= 0; bit--) {
        STATE(WIDEN_BYTE, ECX, bit);
        PUT(0x8d, 0x04, 0x41); /* lea eax, [rcx + 2 * rax] */
    }
    DATA(STORE_BYTE, AL, R_SREG);
    DATA(STORE_BYTE, AL, w->now->d);
}

/*
 * ECX has the new I, and EAX the next word. In simavr, enabling interrupts always ends the burst.
 * Here it does only if one waits, if the burst is at its end anyway, or if a RETI goes to code
 * that has yet to get its traps.
 */
static void write_interrupt_flag(writer *w)
{
    spend(w, w->cycles + w->now->cycles);
    STATE(CMP_BYTE, CL, S_I);
    STATE(STORE_BYTE, CL, S_I);

    uint8_t *enables_none = x86_jump_if(&w->x, IF_BELOW_OR_EQUAL);

    STATE(BYTE_CONSTANT_GROUP, X_CMP, FIELD(interrupt_waits));
    PUT(0);

    uint8_t *one_waits = x86_jump_if(&w->x, IF_NOT_ZERO);

    compare_is_code(w);

    uint8_t *is_unknown = x86_jump_if(&w->x, IF_ZERO);

    with_cycles_left(w, X_CMP, 0);

    uint8_t *has_time = x86_jump_if(&w->x, IF_GREATER);

    x86_land(&w->x, is_unknown);
    x86_land(&w->x, one_waits);
    STATE(STORE_BYTE_CONSTANT, 0, FIELD(avr.interrupt_state));
    PUT(0xff, 0x0d); /* or eax, ... */
    x86_long(&w->x, BLOCK_YIELDED << 16);
    PUT(0xc3); /* ret */
    x86_land(&w->x, enables_none);
    x86_land(&w->x, has_time);
}

static void write_interrupt_flag_and_go_on(writer *w)
{
    load_constant(w, EAX, w->now->next);
    write_interrupt_flag(w);
    go_to(w, w->now->next, 0);
}

static void write_sreg(writer *w)
{
    DATA(WIDEN_BYTE, ECX, w->now->d);
    DATA(STORE_BYTE, CL, R_SREG);
    for (unsigned bit = 0; bit < S_I; bit++) {
        PUT(0xd1, 0xe9); /* shr ecx, 1 */
        set_flag(w, bit, IF_CARRY);
    }
    write_interrupt_flag_and_go_on(w);
}

/* ---- Memory ---- */

/* lea eax, [the pointer + offset] */
static void offset_pointer(writer *w, int offset)
{
    PUT(0x41);
    x86_memory(&w->x, 0x8d, EAX, w->access->pointer, offset);
}

/* opcode ecx, [rdi + the pointer + the access's offset] */
static void pointed(writer *w, enum x86_opcode opcode)
{
    if (opcode >> 8 == 0x66)
        PUT(0x66);
    PUT(0x42);
    if (opcode >> 8 == 0x0f)
        PUT(0x0f);
    PUT((uint8_t)opcode, 0x4c, (uint8_t)(w->access->pointer << 3 | RDI),
        (uint8_t)w->access->offset);
}

/* Whatever core.c would note of the stack pointer, other than `last_leap`, is left to it. */
static void begin_series(writer *w)
{
    const ram_access *a = w->access;

    if (a->pointer == POINTER_STACK)
        DATA(WIDEN_WORD, EAX, R_SPL);
    else
        load_pair(w, w->now->r);
    PUT(0x41, 0x89, (uint8_t)(0xc0 | a->pointer)); /* mov the pointer, eax */
    offset_pointer(w, a->lowest - MOTE_RAM_START);
    PUT(0x3d); /* cmp eax, ... */
    x86_long(&w->x, (uint32_t)(MOTE_RAM_END - 1 - MOTE_RAM_START - (a->highest - a->lowest)));
    leave_to_simavr_if(w, IF_ABOVE);
    if (a->pointer != POINTER_STACK)
        return;
    STATE(WORD_CONSTANT_GROUP, X_CMP, FIELD(half_written));
    PUT(0);
    leave_to_simavr_if(w, IF_NOT_ZERO);
    offset_pointer(w, a->lowest - 1);
    STATE(CMP_WORD, EAX, FIELD(lowest_sp));
    leave_to_simavr_if(w, IF_BELOW);
}

static void note_leap(writer *w)
{
    STATE(STORE_LONG_CONSTANT, 0, FIELD(last_leap));
    x86_long(&w->x, 2 * w->now->at);
}

static void move_pointer(writer *w)
{
    bool is_stack = w->access->pointer == POINTER_STACK;

    if (w->access->is_first)
        begin_series(w);
    if (w->access->is_superseded)
        return;
    if (is_stack || w->now->step) {
        offset_pointer(w, w->access->moved);
        DATA(STORE_WORD, EAX, is_stack ? R_SPL : w->now->r);
    }
    if (is_stack)
        note_leap(w);
}

/* avr-gcc writes the stack pointer's high half and then the low. Other orders go to core.c. */
static void write_stack_pointer(writer *w)
{
    bool is_high = w->now->k == R_SPH;

    STATE(WORD_CONSTANT_GROUP, X_CMP, FIELD(half_written));
    PUT(is_high ? 0 : R_SPH);
    leave_to_simavr_if(w, IF_NOT_ZERO);
    if (is_high) {
        copy(w, R_SPH, w->now->d);
        note_leap(w);
    } else {
        load_halves(w, R_SPH, w->now->d);
        STATE(CMP_WORD, EAX, FIELD(lowest_sp));
        leave_to_simavr_if(w, IF_BELOW);
        DATA(STORE_WORD, EAX, R_SPL);
    }
    STATE(STORE_WORD_CONSTANT, 0, FIELD(half_written));
    PUT(is_high ? R_SPH : 0, 0);
    go_to(w, w->now->next, w->cycles + w->now->cycles);
}

static void load(writer *w)
{
    move_pointer(w);
    pointed(w, WIDEN_BYTE);
    DATA(STORE_BYTE, CL, w->now->d);
}

static void store(writer *w)
{
    move_pointer(w);
    DATA(WIDEN_BYTE, ECX, w->now->d);
    pointed(w, STORE_BYTE);
}

static void read_flash(writer *w)
{
    load_pair(w, w->now->r);
    if (w->now->operation == OP_ELPM) {
        DATA(WIDEN_BYTE, ECX, RAMPZ);
        PUT(0xc1, 0xe1, 16, 0x09, 0xc8); /* shl ecx, 16; or eax, ecx */
    }
    PUT(0x48, 0xb9); /* mov rcx, ... */
    x86_quad(&w->x, (uintptr_t)w->image->trapped);
    PUT(0x0f, 0xb6, 0x0c, 0x01); /* movzx ecx, byte [rcx + rax] */
    DATA(STORE_BYTE, CL, w->now->d);
    if (w->now->step) {
        PUT(0xff, 0xc0); /* inc eax */
        DATA(STORE_WORD, EAX, w->now->r);
    }
}

/* A return address lies high byte first. */
static void push_return_address(writer *w)
{
    move_pointer(w);
    load_constant(w, ECX, __builtin_bswap16((uint16_t)w->now->next));
    pointed(w, STORE_WORD);
}

/* To EAX. */
static void pop_return_address(writer *w)
{
    move_pointer(w);
    pointed(w, WIDEN_WORD);
    PUT(0x66, 0xc1, 0xc1, 8, 0x89, 0xc8); /* rol cx, 8; mov eax, ecx */
}

/* Only to where the image has its traps. */
static void leap_through_z(writer *w)
{
    load_pair(w, R_ZL);
    PUT(0x3d); /* cmp eax, ... */
    x86_long(&w->x, w->image->len / 2);
    leave_to_simavr_if(w, IF_NOT_BELOW);
    compare_is_code(w);
    leave_to_simavr_if(w, IF_ZERO);
    if (w->now->operation == OP_ICALL) {
        push_return_address(w);
        load_pair(w, R_ZL);
    } else {
        note_leap(w);
    }
    STATE(STORE_BYTE_CONSTANT, 0, FIELD(just_reset));
    PUT(false);
    go_to_computed(w, w->cycles + w->now->cycles);
}

/* ---- I/O registers, whose handlers are C ---- */

/* A handler has yielded, as all do that take cycles of their own. Gives the cycles left, or 0. */
static int64_t after_yield(core *c)
{
    uint64_t cycles = c->avr.state == cpu_Running ? c->resume(c) : 0;

    c->avr.run_cycle_count = cycles < CORE_LONGEST_BURST ? cycles : CORE_LONGEST_BURST;
    c->burst_end = c->avr.cycle + c->avr.run_cycle_count;
    return (int64_t)c->avr.run_cycle_count;
}

/* Calls function(core, the port's address, EAX), which returns in RAX. It gets no `param`. */
static void call_c(writer *w, uintptr_t function)
{
    PUT(0x57, 0x56, 0x52, 0x89,
        0xc2); /* push rdi, rsi and rdx, which aligns the stack; mov edx, eax */
    STATE(ADDRESS_OF, RDI, FIELD(avr));
    load_constant(w, RSI, w->now->k);
    PUT(0x48, 0xb8); /* mov rax, ... */
    x86_quad(&w->x, function);
    PUT(0xff, 0xd0, 0x5a, 0x5e, 0x5f); /* call rax; pop rdx, rsi and rdi */
}

/* To EAX. */
static void read_port(writer *w)
{
    avr_io_read_t handler = w->avr->io[AVR_DATA_TO_IO(w->now->k)].r.c;

    if (handler) {
        call_c(w, (uintptr_t)handler);
        DATA(STORE_BYTE, AL, w->now->k);
    }
    DATA(WIDEN_BYTE, EAX, w->now->k);
}

/* From EAX. */
static void write_port(writer *w)
{
    avr_io_write_t handler = w->avr->io[AVR_DATA_TO_IO(w->now->k)].w.c;

    if (handler)
        call_c(w, (uintptr_t)handler);
    else
        DATA(STORE_BYTE, AL, w->now->k);
}

/* A burst that ends here has no cycles left, so the next block stops at its start. */
static void check_for_yield(writer *w)
{
    STATE(QUAD_CONSTANT_GROUP, X_CMP, FIELD(avr.run_cycle_count));
    PUT(0);

    uint8_t *goes_on = x86_jump_if(&w->x, IF_NOT_ZERO);

    call_c(w, (uintptr_t)after_yield);
    PUT(0x48, 0x89, 0xc2); /* mov rdx, rax */
    x86_land(&w->x, goes_on);
}

static void access_port(writer *w)
{
    const instruction *i = w->now;
    uint8_t mask = (uint8_t)(1u << i->bit);

    spend(w, w->cycles);
    w->cycles = 0;
    STATE(STORE_LONG_CONSTANT, 0, FIELD(avr.pc));
    x86_long(&w->x, 2 * i->at);
    STATE(LOAD_QUAD, EAX, FIELD(burst_end));
    PUT(0x48, 0x29, 0xd0); /* sub rax, rdx */
    STATE(STORE_QUAD, EAX, FIELD(avr.cycle));
    if (i->operation == OP_OUT)
        DATA(WIDEN_BYTE, EAX, i->d);
    else
        read_port(w);
    if (i->operation == OP_IN)
        DATA(STORE_BYTE, AL, i->d);
    else if (i->operation == OP_SBI)
        PUT(0x0c, mask); /* or al, ... */
    else if (i->operation == OP_CBI)
        PUT(0x24, (uint8_t)~mask); /* and al, ... */
    if (i->operation >= OP_OUT && i->operation <= OP_CBI)
        write_port(w);
    check_for_yield(w);
    if (i->operation < OP_SBIS) {
        go_to(w, i->next, i->cycles);
        return;
    }
    DATA(UNARY_GROUP, X_TEST, i->k);
    PUT(mask);
    branch_if(w, i->operation == OP_SBIS ? IF_NOT_ZERO : IF_ZERO);
}

/* ---- Blocks ---- */

/* False if it is not one of those that keep `has_carry` true to the facts. */
static bool write_arithmetic(writer *w)
{
    static const uint8_t members[] = {
        [OP_ADD] = X_ADD, [OP_ADC] = X_ADC, [OP_SUB] = X_SUB, [OP_SBC] = X_SBB, [OP_CP] = X_CMP,
        [OP_CPC] = X_SBB, [OP_AND] = X_AND, [OP_OR] = X_OR,   [OP_EOR] = X_XOR};
    const instruction *i = w->now;

    switch (i->operation) {
    case OP_NOP:
        break;
    case OP_ADD ... OP_EOR:
        binary(w, members[i->operation]);
        break;
    case OP_MOV:
        if (i->is_immediate) {
            DATA(STORE_BYTE_CONSTANT, 0, i->d);
            PUT((uint8_t)i->k);
        } else {
            copy(w, i->d, i->r);
        }
        break;
    case OP_MOVW:
        if (w->has_product && i->r == 0 && !w->holders[i->d] && !w->holders[i->d + 1]) {
            DATA(STORE_WORD, EAX, i->d);
        } else {
            copy(w, i->d, i->r);
            copy(w, i->d + 1, i->r + 1);
        }
        break;
    case OP_LDS:
        copy(w, i->d, i->k);
        break;
    case OP_STS:
        copy(w, i->k, i->d);
        break;
    case OP_NEG:
        unary(w, UNARY_GROUP, X_NEG);
        break;
    case OP_INC:
    case OP_DEC:
        unary(w, COUNT_GROUP, i->operation == OP_INC ? X_INC : X_DEC);
        break;
    case OP_ASR:
        shift_right(w, 0xf8); /* sar */
        break;
    case OP_LSR:
        shift_right(w, 0xe8); /* shr */
        break;
    case OP_ROR:
        shift_right(w, 0xd8); /* rcr */
        break;
    case OP_ADIW:
    case OP_SBIW:
        add_to_pair(w, i->operation == OP_ADIW ? X_ADD : X_SUB);
        break;
    default:
        return false;
    }
    return true;
}

static void write_instruction(writer *w)
{
    const instruction *i = w->now;

    if (write_arithmetic(w))
        return;
    switch (i->operation) {
    case OP_COM:
        DATA(BYTE_CONSTANT_GROUP, X_XOR, i->d);
        PUT(0xff, 0xf9); /* stc */
        store_flags(w);
        return;
    case OP_SWAP:
        DATA(ROTATE_GROUP, 0, i->d);
        PUT(4);
        break;
    case OP_MUL:
        multiply(w);
        break;
    case OP_BSET:
    case OP_BCLR:
        set_flag_to(w, i->bit, i->operation == OP_BSET);
        break;
    case OP_BST:
        test_bit(w);
        set_flag(w, S_T, IF_NOT_ZERO);
        break;
    case OP_BLD:
        load_bit(w);
        break;
    case OP_LD:
    case OP_POP:
        load(w);
        break;
    case OP_ST:
    case OP_PUSH:
        store(w);
        break;
    case OP_LPM:
    case OP_ELPM:
        read_flash(w);
        break;
    case OP_READ_SREG:
        read_sreg(w);
        break;
    case OP_WRITE_SREG:
        write_sreg(w);
        break;
    case OP_SEI:
        load_constant(w, ECX, 1);
        write_interrupt_flag_and_go_on(w);
        break;
    case OP_JMP:
        go_to(w, i->target, w->cycles + i->cycles);
        break;
    case OP_CALL:
        push_return_address(w);
        go_to(w, i->target, w->cycles + i->cycles);
        break;
    case OP_RET:
        pop_return_address(w);
        go_to_computed(w, w->cycles + i->cycles);
        break;
    case OP_RETI:
        pop_return_address(w);
        load_constant(w, ECX, 1);
        write_interrupt_flag(w);
        go_to_computed(w, 0);
        break;
    case OP_IJMP:
    case OP_ICALL:
        leap_through_z(w);
        break;
    case OP_BRBS:
    case OP_BRBC:
        STATE(BYTE_CONSTANT_GROUP, X_CMP, i->bit);
        PUT(0);
        branch_if(w, i->operation == OP_BRBS ? IF_NOT_ZERO : IF_ZERO);
        break;
    case OP_CPSE:
        DATA(WIDEN_BYTE, EAX, i->d);
        DATA(CMP_BYTE, AL, i->r);
        branch_if(w, IF_ZERO);
        break;
    case OP_SBRS:
    case OP_SBRC:
        test_bit(w);
        branch_if(w, i->operation == OP_SBRS ? IF_NOT_ZERO : IF_ZERO);
        break;
    default:
        if (i->operation == OP_OUT && (i->k == R_SPL || i->k == R_SPH))
            write_stack_pointer(w);
        else
            access_port(w);
        break;
    }
    w->has_carry = false;
}

static void write_body(writer *w, const block_plan *plan, uint32_t word)
{
    w->cycles = 0;
    w->has_carry = false;
    w->spin_cycles = plan->spin_cycles;
    w->goes_on_to = NO_WORD;
    with_cycles_left(w, X_CMP, plan->last_start);
    aside_if(w, IF_LESS_OR_EQUAL);
    stop(w, word, 0, BLOCK_TOO_LONG);
    swap_aside(w);
    hold(w, plan->held);
    for (unsigned n = 0; n < plan->count; n++) {
        w->now = &plan->instructions[n];
        w->access = &plan->accesses[n];
        w->wanted = plan->wanted[n];
        w->has_product = n && w->now[-1].operation == OP_MUL;
        /* ADC, SBC, CPC and ROR. */
        w->next_takes_carry = n + 1 < plan->count && w->now[1].reads & w->now[1].writes & FLAG_C;
        if (ends_block(w->now))
            let_go(w);
        write_instruction(w);
        w->cycles += w->now->cycles;
    }
    let_go(w);
    if (plan->is_cut_short)
        stop(w, plan->next, w->cycles, BLOCK_STEP);
    else if (!ends_block(w->now))
        go_to(w, plan->next, w->cycles);
}

static void write_entry(x86 *x)
{
    X86(x, 0xc3); /* ret: where a return to a missing block lands, with its word in EAX */
    X86(x, 0x53, 0x55, 0x41, 0x54, 0x41, 0x55, 0x41, 0x56, 0x41, 0x57); /* push the holders */
    X86(x, 0x51, 0xff, 0xd1, 0x59); /* push rcx, to align the stack; call rcx; pop rcx */
    X86(x, 0x41, 0x5f, 0x41, 0x5e, 0x41, 0x5d, 0x41, 0x5c, 0x5d, 0x5b, 0xc3); /* pop them; ret */
}

void translate_block(translation *t, const core *c, uint32_t word)
{
    uint8_t *aside = t->code + TRANSLATE_CODE_SIZE / 2;
    writer w = {.x = {t->code + (t->used + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT},
                .aside = {aside + t->used_aside},
                .image = c->image,
                .avr = &c->avr,
                .all = t};
    block_plan plan;

    if (!t->used)
        write_entry(&w.x);
    do {
        t->starts[word] = (uint32_t)(w.x.at - t->code);
        link_waiting(t, word);
        plan_block(&plan, c, word);
        memset(t->depends_on + word, true, plan.next - word + TRANSLATE_READS_ON);
        write_body(&w, &plan, word);
        word = w.goes_on_to;
        t->used = (uint32_t)(w.x.at - t->code);
        t->used_aside = (uint32_t)(w.aside.at - aside);
    } while (word != NO_WORD && !t->starts[word] && !translation_is_full(t));
    if (word != NO_WORD)
        aim(&w, x86_jump(&w.x), word);
    t->used = (uint32_t)(w.x.at - t->code);
    t->used_aside = (uint32_t)(w.aside.at - aside);
}
