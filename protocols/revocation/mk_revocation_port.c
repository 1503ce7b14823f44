/* The calls of <motekey/revocation.h> that bring a list in from outside, or fetch one for it. */
#include <motekey/link.h>

#include <motekey/options.h>

#include "protocols/link/broadcast.h"
#include "protocols/link/neighbours.h"
#include "protocols/revocation/in_force.h"
#include "protocols/revocation/intake.h"
#include "protocols/revocation/spread.h"

bool mk_link_ask_for_list(mk_link *link, uint8_t rank, uint8_t piece, mk_link_list_reader *reader)
{
    uint8_t index = 0;

    if (!MK_CONF_LINK_STORE)
        return false;
    MK_EACH_NEIGHBOUR (slot, link) {
        if (mk_neighbour_is_keyed(slot) && !mk_broadcast_is_trusted(slot) && !rank--) {
            mk_spread_ask(link, index, piece, reader);
            return true;
        }
        index++;
    }
    return false;
}

mk_status mk_link_deliver(mk_link *link, uint16_t offset, const uint8_t *bytes, size_t len,
                          uint16_t *next)
{
    const mk_link_intake *intake = &link->intake;

    *next = 0;
    if (mk_intake_is_busy(link) && intake->source == MK_INTAKE_PORT) {
        if (mk_intake_awaits(link) && offset == intake->position && len)
            mk_intake_take(link, bytes, len);
        *next = intake->position;
        return mk_intake_awaits(link) ? MK_OK : MK_AGAIN;
    }
    if (offset != 0 || len < offsetof(mk_list_fields, epoch))
        return intake->port_result ? (mk_status)intake->port_result : MK_ERR_STATE;

    uint16_t number = mk_list_u16(bytes + offsetof(mk_list_fields, number));
    if (number <= link->list.number)
        return MK_ERR_REPLAY;
    if (number <= link->list.heeded || !mk_in_force_can_change(link))
        return MK_ERR_SPACE;
    mk_spread_queue_port(link);
    return MK_AGAIN;
}
