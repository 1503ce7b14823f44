/* The SPI master. The radio is its only slave. */
#include "tools/mote/board.h"

#define PB_SCK_AND_MOSI 0x06

/* SPIF and WCOL clear when SPDR is touched after they have been seen. */
static void touch_data(mote *m)
{
    if (!m->io.spi.flag_seen)
        return;
    m->io.spi.flag_seen = false;
    REG(m, SPSR) &= (uint8_t) ~(SPIF | WCOL);
    if (REG(m, SPCR) & SPIE)
        interrupts_changed(m);
}

ON_READ(read_status)
{
    m->io.spi.flag_seen = REG(m, SPSR) & (SPIF | WCOL);
    return REG(m, SPSR);
}

ON_WRITE(write_status)
{
    REG(m, SPSR) = (uint8_t)((REG(m, SPSR) & ~SPI2X) | (value & SPI2X));
}

ON_WRITE(write_control)
{
    REG(m, SPCR) = value;
    interrupts_changed(m);
}

ON_READ(read_data)
{
    touch_data(m);
    return m->io.spi.in;
}

ON_WRITE(write_data)
{
    static const uint8_t cycles_per_bit[4] = {4, 16, 64, 128};

    touch_data(m);
    if (alarm_is_set(m, ALARM_SPI)) {
        REG(m, SPSR) |= WCOL;
    } else if ((REG(m, SPCR) & (SPE | MSTR)) == (SPE | MSTR)) {
        unsigned cycles = 8u * cycles_per_bit[REG(m, SPCR) & 3] >> (REG(m, SPSR) & SPI2X);

        m->io.spi.out = value;
        alarm_set(m, ALARM_SPI, board_now(m) + cycles);
    }
}

void spi_alarm(mote *m)
{
    /* The radio understands only mode 0, high bit first, and only if the pins are outputs. */
    bool is_heard = !(REG(m, SPCR) & (DORD | CPOL | CPHA)) &&
                    (REG(m, DDRB) & PB_SCK_AND_MOSI) == PB_SCK_AND_MOSI;

    m->io.spi.in = is_heard ? cc2420_exchange(m, m->io.spi.out) : 0;
    REG(m, SPSR) |= SPIF;
    if (REG(m, SPCR) & SPIE)
        interrupts_changed(m);
}

void spi_attach(mote *m)
{
    board_attach(m, SPCR, NULL, write_control);
    board_attach(m, SPSR, read_status, write_status);
    m->core.steady_port = SPSR;
    board_attach(m, SPDR, read_data, write_data);
}
