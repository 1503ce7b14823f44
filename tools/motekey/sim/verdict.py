"""Says in a few sentences whether a network worked. The terminal and the report lead with them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Summary = Mapping[str, Any]  # as in summary.json

_MOST_NAMED = 12


@dataclass(frozen=True)
class Finding:
    text: str
    bad: bool = False


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _named(nodes: Sequence[int]) -> str:
    names = [str(node) for node in nodes[:_MOST_NAMED]]
    if len(nodes) == 1:
        return f"Node {names[0]}"
    last = f"{len(nodes) - len(names):,} more" if len(nodes) > len(names) else names.pop()
    return f"Nodes {', '.join(names)} and {last}"


def _percent(share: float) -> str:
    """Never rounded to all or to none."""
    return f"{100 * (share if share in (0, 1) else min(max(share, 0.001), 0.999)):.1f}%"


def _gateway(found: Mapping[str, Any]) -> Iterator[Finding]:
    keyed, unkeyed = found["nodes_keyed"], found["unkeyed_nodes"]
    if not keyed:
        yield Finding("No node keyed with the gateway.", bad=True)
    else:
        text = f"{keyed:,} of {_count(keyed + len(unkeyed), 'node')} keyed with the gateway,"
        text += f" the last at {found['last_keyed_s']:,.1f} s."
        yield Finding(text + (f" {_named(unkeyed)} did not." if unkeyed else ""), bool(unkeyed))
    if not found["live"]:
        messages, heard = _count(found["messages"], "message"), found["nodes_heard"]
        yield Finding(f"The gateway stored {messages}, from {_count(heard, 'node')}.")
    commands = found["commands"]
    if took := [row["result_s"] - row["time_s"] for row in commands if row["result"] == "arrived"]:
        yield Finding(
            f"{len(took):,} of {_count(len(commands), 'command')} arrived,"
            f" confirmed within {max(took):,.2f} s."
        )
    failed = [row for row in commands if row["result"] != "arrived"]
    for row in failed[:_MOST_NAMED]:
        text = f"The command to node {row['node']} at {row['time_s']:.10g} s: {row['result']}"
        yield Finding(f"{text} ({row['detail']})." if row["detail"] else f"{text}.", bad=True)
    if more := len(failed[_MOST_NAMED:]):
        yield Finding(f"{_count(more, 'further command')} did not arrive either.", bad=True)


def _delivery(found: Mapping[str, Any] | None, is_live: bool) -> Iterator[Finding]:
    if found is None:
        if not is_live:
            yield Finding("Delivery was not measured: give --sent-pattern and --received-pattern.")
        return
    sent, delivered, under_way = found["sent"], found["delivered"], found["under_way"]
    if not sent:
        yield Finding("Nothing was delivered: no node was seen to send a packet.", bad=True)
    elif not delivered:
        yield Finding(f"Nothing was delivered, of {_count(sent, 'packet')} sent.", bad=True)
    else:
        delay, lost = found["delay_s"], sent - delivered - under_way
        text = f"{delivered:,} of {_count(sent, 'packet')} delivered ({_percent(found['ratio'])})"
        text += f", {lost:,} lost" if lost else ""
        text += f", {under_way:,} perhaps still under way" if under_way else ""
        text += f", {_count(found['duplicates'], 'duplicate')}" if found["duplicates"] else ""
        text += f". Median delay {delay['median']:,.2f} s, longest {delay['max']:,.2f} s."
        yield Finding(text, bad=lost > 0)
    if sent and found["silent_nodes"]:
        yield Finding(f"{_named(found['silent_nodes'])} sent nothing.")
    if found["unmatched"]:
        arrivals = _count(found["unmatched"], "arrival")
        yield Finding(f"Left out: {arrivals} that no earlier sending matches.")


def _reach(summary: Summary) -> Iterator[Finding]:
    revoked = {revocation["node"] for revocation in summary["revocations"]}
    revoked.update((summary.get("gateway") or {}).get("revoked_nodes", ()))
    parts = [part for part in summary["parts"] if not revoked.issuperset(part)]
    sink, aside = summary["sink"], ", revoked nodes aside" if revoked else ""
    cut_off = [node for node in summary["cannot_reach_sink"] or () if node not in revoked]
    if not parts:
        yield Finding("No node was running at the end.", bad=True)
    elif len(parts) > 1:
        largest = _count(len(parts[0]), "node")
        yield Finding(
            f"The network is in {len(parts):,} parts{aside}; the largest has {largest}.", bad=True
        )
    elif not cut_off:
        reach = "" if sink is None else f": every running node can reach the sink, node {sink}"
        yield Finding(f"The network is in one part{aside}{reach}.")
    if cut_off and all(sink not in part for part in parts):
        yield Finding(f"There is no sink to reach: no node {sink} is running.", bad=True)
    elif cut_off:
        yield Finding(f"{_named(cut_off)} cannot reach the sink, node {sink}.", bad=True)


def _mismatches(summary: Summary) -> Iterator[Finding]:
    for group in summary["cannot_key"]:
        links = group["links"]
        first = f"{'' if len(links) == 1 else 'such as '}that of {links[0][0]} and {links[0][1]}"
        yield Finding(f"{_count(len(links), 'link')} cannot be keyed, {first}: {group['cause']}.")


def misaddressed(summary: Summary) -> Iterator[Finding]:
    """One finding for the addresses that the other scheme would give to motes, one for the rest."""
    strays = summary["unknown_destinations"]
    for scheme in dict.fromkeys(stray["addresses"] for stray in strays):
        first, *others = alike = [stray for stray in strays if stray["addresses"] == scheme]
        senders = sorted({node for stray in alike for node in stray["senders"]})
        more = f" and {len(others):,} more" if others else ""
        text = f"{_named(senders)} sent to {first['address']}{more}, which no node has."
        if scheme:
            which = "the first" if others else "that"
            text += f" With --addresses {scheme}, {which} is the address of node {first['node']}."
        yield Finding(text, bad=True)


def _sharing(summary: Summary) -> str | None:
    """Why not every link has a key, if tables are full."""
    resting, spared = summary["links_resting"], summary["links_spared"]
    if not resting and not spared:
        return None
    reasons = [f"{resting:,} evicted, which sending resumes"] if resting else []
    reasons += [f"{spared:,} left for when there is something to send"] if spared else []
    return f"There are more links than slots, so they take turns: {'; '.join(reasons)}."


def findings(summary: Summary) -> list[Finding]:
    """The first is the verdict, and the others give its reasons."""
    delivery = summary["delivery"]
    strays = list(misaddressed(summary))
    gateway = summary.get("gateway")
    found = [*strays, *(_gateway(gateway) if gateway else ())]
    found += _delivery(delivery, bool(gateway and gateway["live"]))
    found += [*_reach(summary), *_mismatches(summary)]
    is_tried = delivery or gateway
    if text := _sharing(summary):
        found.append(Finding(text))
    for key, title in ("refusals", "Refusals"), ("turned_away", "Turned away"):
        if causes := [f"{count:,} {cause}" for cause, count in summary[key].items()]:
            found.append(Finding(f"{title}: {', '.join(causes)}."))
    if (delivery and not delivery["delivered"]) or (gateway and not gateway["nodes_keyed"]):
        verdict = Finding("The network did not work.", bad=True)
    elif any(finding.bad for finding in found):
        text = (
            "The network worked only in part."
            if is_tried or strays
            else "The network is not whole."
        )
        verdict = Finding(text, bad=True)
    else:
        verdict = Finding("The network worked." if is_tried else "The network is whole.")
    return [verdict, *found]
