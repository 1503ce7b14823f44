/* The exporter for motekey's own layers, whose labels applications cannot ask for. */
#ifndef MK_EDHOC_EXPORT_H
#define MK_EDHOC_EXPORT_H

#include <motekey/edhoc.h>

/* The key of an IEEE 802.15.4 link, the secret from which it is resumed, and a resumption's proofs.
 */
#define MK_EDHOC_LABEL_LINK_KEY   MK_EDHOC_LABEL_RESERVED
#define MK_EDHOC_LABEL_RESUMPTION (MK_EDHOC_LABEL_RESERVED + 1)
#define MK_EDHOC_LABEL_PROOFS     (MK_EDHOC_LABEL_RESERVED + 2)

/* mk_edhoc_export, for any label. */
mk_status mk_edhoc_export_reserved(mk_edhoc *session, uint16_t label, const uint8_t *context,
                                   size_t context_len, uint8_t *out, size_t len);

#endif
