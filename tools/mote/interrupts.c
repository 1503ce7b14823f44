/* An interrupt is pending while its flag and its mask are both set, whichever came first. */
#include "tools/mote/board.h"

static const struct {
    uint8_t flags, flag, masks, mask;
    bool stays; /* entering the handler does not clear the flag */
} sources[VECTORS] = {
    [VECTOR_TIMER2_COMP] = {TIFR, 0x80, TIMSK, 0x80, false},
    [VECTOR_TIMER2_OVF] = {TIFR, 0x40, TIMSK, 0x40, false},
    [VECTOR_TIMER1_CAPT] = {TIFR, 0x20, TIMSK, 0x20, false},
    [VECTOR_TIMER1_COMPA] = {TIFR, 0x10, TIMSK, 0x10, false},
    [VECTOR_TIMER1_COMPB] = {TIFR, 0x08, TIMSK, 0x08, false},
    [VECTOR_TIMER1_OVF] = {TIFR, 0x04, TIMSK, 0x04, false},
    [VECTOR_TIMER0_COMP] = {TIFR, 0x02, TIMSK, 0x02, false},
    [VECTOR_TIMER0_OVF] = {TIFR, 0x01, TIMSK, 0x01, false},
    [VECTOR_SPI] = {SPSR, SPIF, SPCR, SPIE, false},
    [VECTOR_UART_RX] = {UCSR0A, RXC, UCSR0B, RXCIE, true},
    [VECTOR_UART_UDRE] = {UCSR0A, UDRE, UCSR0B, UDRIE, true},
    [VECTOR_UART_TX] = {UCSR0A, TXC, UCSR0B, TXCIE, false},
    [VECTOR_ADC] = {ADCSRA, ADIF, ADCSRA, ADIE, false},
    [VECTOR_TIMER1_COMPC] = {ETIFR, 0x01, ETIMSK, 0x01, false},
    [VECTOR_TIMER3_CAPT] = {ETIFR, 0x20, ETIMSK, 0x20, false},
    [VECTOR_TIMER3_COMPA] = {ETIFR, 0x10, ETIMSK, 0x10, false},
    [VECTOR_TIMER3_COMPB] = {ETIFR, 0x08, ETIMSK, 0x08, false},
    [VECTOR_TIMER3_COMPC] = {ETIFR, 0x02, ETIMSK, 0x02, false},
    [VECTOR_TIMER3_OVF] = {ETIFR, 0x04, ETIMSK, 0x04, false},
};

/* Of the vectors with this pair of registers. Unrolled, the table becomes constants. */
static inline __attribute__((always_inline)) uint32_t flagged(const mote *m, unsigned flags,
                                                              unsigned masks)
{
    uint32_t vectors = 0;

    /* Except for the ADC's, a flag and its mask are the same bit. */
    if (!(REG(m, flags) & (flags == ADCSRA ? ADIF : REG(m, masks))))
        return 0;
#pragma GCC unroll 32
    for (unsigned vector = VECTOR_TIMER2_COMP; vector < VECTORS; vector++)
        if (sources[vector].flags == flags)
            vectors |= (uint32_t)(!!(REG(m, masks) & sources[vector].mask) &
                                  !!(REG(m, flags) & sources[vector].flag))
                       << vector;
    return vectors;
}

void interrupts_refresh(mote *m)
{
    /* Two kinds have no flag: a pin that is low, and an EEPROM that is ready. */
    uint8_t external = REG(m, EIFR) | (pins_level_triggered(m) & ~m->io.interrupt_pins);
    uint32_t pending = (uint32_t)(external & REG(m, EIMSK)) << VECTOR_INT0;

    if ((REG(m, EECR) & (EERIE | EEWE)) == EERIE)
        pending |= 1u << VECTOR_EEPROM;
    pending |= flagged(m, TIFR, TIMSK) | flagged(m, ETIFR, ETIMSK) | flagged(m, SPSR, SPCR) |
               flagged(m, UCSR0A, UCSR0B) | flagged(m, ADCSRA, ADCSRA);
    m->io.pending = pending;
    m->core.interrupt_waits = pending;
    m->io.pending_is_stale = false;
}

void interrupts_take(mote *m)
{
    unsigned vector = (unsigned)__builtin_ctz(m->io.pending);

    if (vector < VECTOR_TIMER2_COMP)
        REG(m, EIFR) &= (uint8_t) ~(1u << (vector - VECTOR_INT0));
    else if (!sources[vector].stays)
        REG(m, sources[vector].flags) &= (uint8_t)~sources[vector].flag;
    interrupts_changed(m);
    core_interrupt(&m->core, vector);
}
