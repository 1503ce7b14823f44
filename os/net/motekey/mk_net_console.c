/* The link's events, as lines on the console. */
#include "mk_net_private.h"

#include "sys/log.h"
#define LOG_MODULE "motekey"
#define LOG_LEVEL  LOG_LEVEL_INFO

void (*mk_net_observer)(const mk_link_event *event);

MK_NET_HOOK void mk_route_greet(const uint8_t *address)
{
    (void)address;
}

static void report_kind(const mk_link_event *event)
{
    if (event->resumed) {
        LOG_INFO("resumption");
    } else {
        LOG_INFO("handshake");
    }
}

static void report_party(const mk_link_event *event)
{
    LOG_INFO_BYTES(event->peer, MK_LINK_ADDRESS_SIZE);
    if (event->initiator) {
        LOG_INFO_(" role=initiator");
    } else {
        LOG_INFO_(" role=responder");
    }
}

static void report_outcome(const mk_link_event *event)
{
    char name[MK_LINK_OUTCOME_NAME_SIZE];
    LOG_INFO_("=%s\n", mk_link_outcome_name(name, event->outcome));
}

static void report_cause(const mk_link_event *event)
{
    LOG_INFO_BYTES(event->peer, MK_LINK_ADDRESS_SIZE);
    LOG_INFO_(" cause");
    report_outcome(event);
}

static void report_revocations(void)
{
    mk_link_revocations list;
    mk_link_get_revocations(&mk_net.link, &list);
    LOG_INFO("revocations number=%u count=%u epoch=%u\n", (unsigned)list.number,
             (unsigned)list.count, (unsigned)list.epoch);
}

/* Programs read these lines: docs/guide/firmware.md fixes their wording. */
void mk_net_report(void *context, const mk_link_event *event)
{
    (void)context;
    switch (event->kind) {
    case MK_LINK_PREPARE_START:
        LOG_INFO("prepare start\n");
        break;
    case MK_LINK_PREPARE_END:
        LOG_INFO("prepare end\n");
        break;
    case MK_LINK_HANDSHAKE_START:
        report_kind(event);
        LOG_INFO_(" start peer=");
        report_party(event);
        LOG_INFO_("\n");
        break;
    case MK_LINK_HANDSHAKE_END:
        report_kind(event);
        LOG_INFO_(" end peer=");
        report_party(event);
        LOG_INFO_(" outcome");
        report_outcome(event);
        break;
    case MK_LINK_NEIGHBOUR_KEYED:
        mk_net_newest = mk_link_lasting_address(&mk_net.link, event->peer);
        mk_route_greet(event->peer);
        LOG_INFO("keyed peer=");
        LOG_INFO_BYTES(event->peer, MK_LINK_ADDRESS_SIZE);
        LOG_INFO_("\n");
        break;
    case MK_LINK_NEIGHBOUR_LOST:
        LOG_INFO("lost peer=");
        report_cause(event);
        break;
    case MK_LINK_NEIGHBOUR_REFUSED:
        LOG_INFO("refused peer=");
        report_cause(event);
        break;
    case MK_LINK_TURNED_AWAY:
        LOG_INFO("turned-away peer=");
        report_cause(event);
        break;
    case MK_LINK_NEW_REVOCATIONS:
        report_revocations();
        break;
    case MK_LINK_UNSTORED_REVOCATIONS:
        LOG_ERR("could not store the revocations: keying no new neighbour\n");
        break;
    default:
        break;
    }
    mk_net_waiting_note(event);
    if (mk_net_observer != NULL) {
        mk_net_observer(event);
    }
}
