"""The stack that the build counts, against the emulator, and the refusal of one too deep."""

import csv
import re
import subprocess
from collections import namedtuple

import pytest

from codegen.avr.listing import Listing
from codegen.avr.stack import RETURN_ADDRESS, Program
from codegen.depth import ENTERED_AT
from motekey import build
from motekey.common import toolchain
from motekey.common.errors import MotekeyError
from motekey.elf import FLASH_BYTES, Image
from motekey.emulator import FaultError, Mote
from motekey.suites import SUITES
from support import crowds
from support.firmware import APPS, Bench, eeproms, image, peak, static

long = pytest.mark.long

LEFT = re.compile(
    r"left: (\d+) bytes of flash and (\d+) of RAM, after a stack of (\d+): "
    r"(\d+) for (.*), and (\d+) for interrupts"
)
Figures = namedtuple("Figures", "flash ram stack depth user interrupts")


def figures(app, suite="p256"):
    found = LEFT.match(build.image(app, suite).report[0]).groups()
    return Figures(*(int(each) if each.isdigit() else each for each in found))


def rejoined(app, suite="p256", **options):
    """A pair that has keyed, and then resumed."""
    bench = Bench(app, eeproms(1, 2, suite=SUITES[suite].id, **options), suite=suite)
    bench.key(links=1, within=60)
    bench.run(20)
    bench.nodes[2].reboot()
    bench.run(30)
    assert bench.said(1, "resumption end .*=ok")
    return bench


@pytest.mark.parametrize(
    ("suite", "method"),
    [
        pytest.param(name, method, marks=() if name == "p256" else long)
        for name, suite in SUITES.items()
        for method in suite.methods
    ],
)
def test_the_systems_stack_has_room_for_nested_interrupts_at_its_deepest(suite, method):
    """The measured peak may hold an interrupt already, so the figure errs on the safe side. It
    also holds the frame of the callback that sends."""
    bench = rejoined("deepest", suite, method=method)
    assert bench.said(1, "answered")
    measured = peak(bench) - static(image("deepest", suite=suite))
    counted = figures(APPS / "empty", suite)
    print(f"stack: {measured} measured; {counted.depth} + {counted.interrupts} counted")
    listing = Listing(image("deepest", suite=suite))
    own = Program(listing).function(listing.addresses["received"]).depth + RETURN_ADDRESS
    assert counted.user == "the system" and counted.depth - 40 <= measured <= counted.depth + own
    assert counted.stack == 440  # which is what FIRMWARE_MAX_DATA leaves


@long
def test_so_it_has_with_full_tables_evictions_reboots_and_a_revocation(tmp_path):
    """The tables are small, so that few nodes overfill them. That changes only the static data."""
    small = "MK_CONF_NEIGHBOURS=3"
    events = "--reboot", "1@200", "--reboot", "3@230", "--revoke", "6@260"
    run = crowds.Run(tmp_path, crowds.room(8, 1), "collect", 400, 1, "--define", small, *events)
    for line in "cause=evicted", "resumption end .*=ok", "cause=revoked":
        assert run.find(line), line
    with (run.out / "nodes.csv").open() as table:
        most = max(int(row["peak_ram_bytes"]) for row in csv.DictReader(table))
    built = image("collect", (small,))
    print("stack:", most - static(built))
    assert most - static(built) <= figures("collect").depth


# Each kind of callback notes the stack that it finds. One of them then runs `deep`.
APPLICATION = r"""#include <avr/io.h>
#include <stdio.h>
#include <stdlib.h>
#include "contiki.h"
#include "lib/trickle-timer.h"
#include "mk_net.h"
#include "net/netstack.h"
#include "net/nullnet/nullnet.h"
#include "net/packetbuf.h"
#include "sys/ctimer.h"
#include "sys/rtimer.h"
#define APART static __attribute__((noinline))
enum { PROCESS_, DEFERRED, INPUT, OTHER, SENT, EXPORT, RTIMER, NOWHERE };
uint16_t entered[NOWHERE];
volatile char kept[%(kept)d];
static linkaddr_t peer;
uint8_t key[16];
APART void inner(void) { volatile char a[%(frame)d]; a[0] = kept[0]; %(work)s; kept[0] = a[0]; }
APART void deep(void) { volatile char a[40]; a[0] = 1; inner(); kept[0] = a[0]; }
#define ENTER(kind) if (RAMEND - SP > entered[kind]) entered[kind] = RAMEND - SP; \
    if (kind == %(place)s) deep()
static void in(const void *d, uint16_t n, const linkaddr_t *s, const linkaddr_t *t)
{ ENTER(INPUT); }
static void left(void *unused, int status, int tries) { ENTER(SENT); }
static void keyed(const linkaddr_t *neighbour) { ENTER(EXPORT); }
static void event(const mk_net_event *what) { ENTER(DEFERRED); }
static void due(void *unused) { ENTER(DEFERRED); }
static void trickled(void *unused, uint8_t verdict) { ENTER(OTHER); }
static void timed(struct rtimer *task, void *unused) { ENTER(RTIMER); }
PROCESS(app, "app"); PROCESS(watcher, "watcher"); PROCESS(brief, "brief");
AUTOSTART_PROCESSES(&app, &watcher, &brief);
PROCESS_THREAD(watcher, ev, data) { ENTER(PROCESS_); return PT_YIELDED; }
PROCESS_THREAD(brief, ev, data) { PROCESS_BEGIN(); PROCESS_PAUSE(); PROCESS_END(); }
PROCESS_THREAD(app, ev, data) {
    static struct etimer timer;
    static struct ctimer call;
    static struct trickle_timer trickle;
    static struct rtimer task;
    PROCESS_BEGIN();
    nullnet_set_input_callback(in);
    mk_net_set_export_callback(keyed);
    mk_net_set_event_callback(event);
    trickle_timer_config(&trickle, 4 * CLOCK_SECOND, 1, 1);
    trickle_timer_set(&trickle, trickled, NULL);
    for (;;) {
        etimer_set(&timer, CLOCK_SECOND + linkaddr_node_addr.u8[7] * 100);
        PROCESS_WAIT_EVENT_UNTIL(etimer_expired(&timer));
        ctimer_set(&call, CLOCK_SECOND, due, NULL);
        if (%(place)s == RTIMER) rtimer_set(&task, RTIMER_NOW() + 100, 0, timed, NULL);
        for (uint8_t i = 0; i < 2 && mk_net_newest_neighbour(&peer); i++) {
            packetbuf_copyfrom("?", 1);
            packetbuf_set_addr(PACKETBUF_ADDR_RECEIVER, &peer);
            NETSTACK_MAC.send(left, NULL);
        }
        etimer_set(&timer, 2 * CLOCK_SECOND);
        PROCESS_WAIT_EVENT_UNTIL(etimer_expired(&timer));
        process_poll(&watcher);
    }
    PROCESS_END();
}
"""
KINDS = "process", "deferred", "input", "other", "sent", "export"
SEND = "nullnet_buf = key; nullnet_len = 9; if (kept[1]++ % 2) NETSTACK_NETWORK.output(&peer)"
PRINT = r'printf("%5ld %x\n", (long)a[0], a[1])'


def application(folder, place, work="", frame=150, kept=2):
    values = {"place": place, "work": work, "frame": frame, "kept": kept}
    (folder / "app.c").write_text(APPLICATION % values)
    return folder


@pytest.mark.parametrize(
    ("place", "work", "frame", "chain"),
    [
        ("INPUT", SEND, 150, "in > deep > inner > output"),
        pytest.param("DEFERRED", PRINT, 300, "deep > inner > printf", marks=long),
        pytest.param("OTHER", SEND, 150, "trickled > deep > inner > output", marks=long),
        pytest.param("PROCESS_", SEND, 150, "watcher_thread > deep > inner > output", marks=long),
        pytest.param("EXPORT", "mk_net_export(40000, NULL, 0, key, 16)", 150, "export", marks=long),
    ],
    ids=["input", "deferred", "other", "process", "export"],
)
def test_the_figure_is_just_above_what_a_run_takes(tmp_path, place, work, frame, chain):
    counted = figures(application(tmp_path, place, work, frame))
    built = Image(image(tmp_path))
    assert counted.flash == FLASH_BYTES - len(built.flash)
    assert counted.ram == 4096 - static(built.path) - counted.depth - counted.interrupts
    assert chain in counted.user

    bench = rejoined(tmp_path)
    measured = peak(bench) - static(built.path)
    print(f"{measured} measured, {counted}")
    assert counted.depth - 40 <= measured <= counted.stack
    for index, kind in enumerate(KINDS):
        at = built.symbols["entered"].address + 2 * index
        most = max(int.from_bytes(node.read(at, 2), "little") for node in bench.nodes.values())
        print(kind, most)
        assert 0 < most <= ENTERED_AT[kind], kind


@long
def test_an_rtimers_callback_counts_on_top_of_everything(tmp_path):
    counted = figures(application(tmp_path, "RTIMER", frame=100))
    assert 140 < counted.interrupts - figures(APPS / "empty").interrupts < 200
    assert peak(rejoined(tmp_path)) - static(image(tmp_path)) <= counted.stack


SMALL = r"""#include <stdlib.h>
#include <string.h>
#include "contiki.h"
volatile char kept[%d];
void *volatile kept_block;
static __attribute__((noinline)) void deep(void) { volatile char a[900]; a[0] = 1; kept[0] = a[0]; }
PROCESS(app, "app");
AUTOSTART_PROCESSES(&app);
PROCESS_THREAD(app, ev, data) { PROCESS_BEGIN(); %s deep(); PROCESS_END(); }
"""


def small(folder, kept, first=""):
    (folder / "app.c").write_text(SMALL % (kept, first))
    return folder


@pytest.mark.long
def test_a_stack_that_does_not_fit_is_refused_to_the_byte(tmp_path):
    (tmp_path / "project-conf.h").write_text("#define MK_CONF_NEIGHBOURS 20\n")
    built = build.image(small(tmp_path, 1))
    spare = figures(tmp_path).ram
    assert built.elf.with_suffix(".hex").exists() and not built.warnings
    refusal = r"is 1 too many, so the stack would overwrite keys.* for app_thread > deep, and"
    with pytest.raises(MotekeyError, match=refusal):
        build.image(small(tmp_path, 2 + spare))
    left = {path.name.removeprefix(built.elf.stem) for path in built.elf.parent.iterdir()}
    assert not left & {".elf", ".hex", ".elf.new", "-thrift.elf"}


@long
def test_fewer_neighbours_make_room_unless_the_project_chose_their_number(tmp_path, monkeypatch):
    spare = figures(small(tmp_path, 1)).ram
    for _ in "built", "up to date":
        built = build.image(small(tmp_path, spare + 200))
        assert [line for line in built.warnings if "MK_CONF_NEIGHBOURS=12" in line]
    Bench(tmp_path, eeproms(1, 2)).key(links=1, within=60)
    assert not build.image(small(tmp_path, spare + 1)).warnings
    with pytest.raises(MotekeyError, match="would overwrite keys"):
        build.image(small(tmp_path, spare + 400))

    monkeypatch.setenv("FIRMWARE_MAX_DATA", "4096")
    with pytest.raises(FaultError, match="has reached the data"):
        Mote(build.firmware(tmp_path)).console(2)


@long
def test_the_heap_ends_where_the_stack_may_reach(tmp_path):
    fill = "for (char *p; (p = malloc(4));) { p[3] = kept[0]; }"
    built = build.image(small(tmp_path, 1, fill))
    mote = Mote(built.elf)
    assert b"malloc: out of memory" in mote.console(2)
    end = int.from_bytes(mote.read(mote.image.symbols["__brkval"].address, 2), "little")
    assert 0 <= 0x1100 - figures(tmp_path).stack - end < 6
    assert f"only {figures(tmp_path).ram} bytes for malloc" in built.warnings[0]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("for (;;) { memset(kept_block = malloc(40), 0x55, 32); }", "malloc had run out of memory"),
        pytest.param(
            "void *p = kept_block = malloc(4); kept_block = malloc(4); free(kept_block = p);"
            " memset(kept_block, 0x55, 4); kept_block = malloc(9);",
            "the heap is damaged",
            marks=long,
        ),
    ],
    ids=["exhausted", "damaged"],
)
def test_a_crash_names_the_heap_if_that_is_the_likely_cause(tmp_path, body, cause):
    with pytest.raises(FaultError, match=cause):
        Mote(build.firmware(small(tmp_path, 1, body))).console(3)


FRAMES = """volatile char v; void (*volatile pointer)(void); int sum(int, ...);
#define APART __attribute__((noinline))
APART void leaf(void) { volatile char a[70]; a[v] = 1; }
APART void large(void) { volatile char a[700]; a[v] = 1; leaf(); v = a[0]; }
struct big { char bytes[90]; };
APART void by_value(struct big one) { v = one.bytes[v]; }
APART void passes(struct big *one) { if (v) { leaf(); by_value(*one); } v = 0; }
APART void cases(struct big *one) {
  switch (v) {
    case 0: v = 3; break; case 1: leaf(); break; case 2: v = 9; break; case 3: v++; break;
    case 4: v--; break; case 5: v = 7; break; case 6: v ^= 5; break; case 7: large(); break;
    case 8: v = 1; break; case 9: v *= 3; break; } v = 2; }
APART void loops(void) { while (v) { v--; } }
APART void varying(void) { volatile char a[v + 1]; a[0] = 1; }
int main(void) { return 0; }
"""


@pytest.mark.parametrize("flags", [("-Os",), ("-Os", "-mcall-prologues"), ("-O0",), ("-O2",)])
def test_frames_are_those_that_the_compiler_reports(tmp_path, flags):
    toolchain.require(*toolchain.AVR_GCC)
    (tmp_path / "f.c").write_text(FRAMES)
    for more in ("-fstack-usage", "-c", "f.c"), ("-mrelax", "f.o", "-o", "f.elf"):
        subprocess.run(["avr-gcc", "-mmcu=atmega128", *flags, *more], cwd=tmp_path, check=True)
    listing = Listing(tmp_path / "f.elf")
    program = Program(listing)
    for name, size, kind in re.findall(r"(\w+)\t(\d+)\t(.*)", (tmp_path / "f.su").read_text()):
        function = program.function(listing.addresses[name])
        assert function.varies == (kind == "dynamic"), name
        assert function.varies or function.depth + RETURN_ADDRESS == int(size), name
    assert not program.function(listing.addresses["loops"]).calls
    called = {call.target for call in program.function(listing.addresses["cases"]).calls.values()}
    assert called == {listing.addresses["leaf"], listing.addresses["large"]}
