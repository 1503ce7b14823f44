/* Exits with 0 if the link refuses a store before it touches it. */
#include <motekey/link.h>

int main(void)
{
    static mk_link link;
    static mk_link_neighbour neighbour;
    static uint8_t buffer[MK_EDHOC_BUFFER_SIZE], seed[MK_LINK_SEED_SIZE];
    static const mk_store store;
    const mk_link_config config = {.store = &store,
                                   .stored.credential.len = 1,
                                   .suite = MK_EDHOC_SUITE_2,
                                   .neighbours = &neighbour,
                                   .neighbour_count = 1,
                                   .buffer = buffer,
                                   .buffer_size = sizeof buffer};

    return mk_link_init(&link, &config, seed, 0) != MK_ERR_UNSUPPORTED;
}
