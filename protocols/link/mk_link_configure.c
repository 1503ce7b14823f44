/* A file of its own, so that a link without a store links none of this. */
#include <motekey/link.h>

#include <string.h>

#include <motekey/options.h>

mk_status mk_link_configure(mk_link_config *config, const mk_store *store,
                            const mk_edhoc_suite *const *suites, size_t suite_count)
{
    mk_store_identity identity;
    mk_status status = mk_store_find_identity(store, &identity);

    config->store = NULL;
    config->suite = NULL;
    if (status != MK_OK)
        return status;
    config->store = store;
    config->stored.private_key = identity.private_key;
    config->stored.credential = identity.credential;
    config->stored.authority = identity.authority;
    memcpy(config->address, identity.address, MK_LINK_ADDRESS_SIZE);
    config->pan_id = identity.pan_id;
    config->method = identity.method;
    if (!MK_CONF_KIDS && identity.kid.len)
        return MK_ERR_UNSUPPORTED;
    for (; suite_count; suite_count--, suites++) {
        if (mk_edhoc_suite_id(*suites) == identity.suite) {
            config->suite = *suites;
            return MK_OK;
        }
    }
    return MK_ERR_UNSUPPORTED;
}
