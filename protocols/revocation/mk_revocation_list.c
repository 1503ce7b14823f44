#include "protocols/revocation/list.h"

uint16_t mk_list_number(const mk_list_fields *fields)
{
    if (fields->version != MK_LIST_VERSION || fields->count > MK_LINK_MAX_REVOCATIONS)
        return 0;
    return mk_list_u16(fields->number);
}

uint16_t mk_list_find(const mk_store *store)
{
    /* The newest first, so that another's checksum is needed only after a power cut. */
    for (uint8_t broken = 0;;) {
        uint8_t newest = 0, count = 0;
        uint16_t highest = 0;

        for (uint8_t slot = 0; slot < MK_LIST_SLOTS; slot++) {
            mk_list_fields fields;

            mk_store_read(store, mk_list_slot_at(slot), &fields, sizeof fields);

            uint16_t number = mk_list_number(&fields);
            if (number > highest && !(broken >> slot & 1)) {
                highest = number;
                newest = slot;
                count = fields.count;
            }
        }
        if (!highest)
            return 0;
        if (mk_store_is_whole(store, mk_list_slot_at(newest), mk_list_len(count)))
            return mk_list_slot_at(newest);
        broken |= (uint8_t)(1u << newest);
    }
}
