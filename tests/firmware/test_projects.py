"""Projects as they are laid out, built by the commands and run on the emulated MICAz."""

import re
import subprocess

import pytest

from motekey import build
from motekey.common.errors import MotekeyError
from motekey.common.toolchain import ROOT
from motekey.emulator import Mote
from support.projects import END, lay_out, program
from support.scenarios import PAIR, csc, motekey, refusal, save, snapshot, succeed

MAKEFILE = f"""CONTIKI_PROJECT = node other
PROJECTDIRS += ../shared
PROJECT_SOURCEFILES += queue.c twice.S
CFLAGS += -DNAME='"it costs 5 #"' -Werror
DEFINES = IEEE802154_CONF_DEFAULT_CHANNEL=%d
LDFLAGS += -L../vendor
TARGET_LIBFILES += -lthird -lm
{END}""".replace("#", "\\#")
NODE = program(
    """radio_value_t channel;
    uint16_t period = 70000;
    NETSTACK_RADIO.get_value(RADIO_PARAM_CHANNEL, &channel);
    fill();
    printf("%s|%d|%d|%d|%d|%.2f\\n", NAME, channel, waiting, twice(21), third(), 2.5);
    for (unsigned i = 0; i < 4; i++) {
      static const int64_t numbers[] = {0, -1, 1234567890123456789, INT64_MIN};
      int64_t n = numbers[i];
      printf("[%lld %22llu %-+8lli %#018llx %.3llo %ld%% %s %" PRIX64 "]\\n",
             n, n, n, n, n, 70000L, "and", n);
    }
    char cut[] = "..........";
    printf("%d %s %s\\n", snprintf(cut, 6, "%u%llu%u", 12, 3456ULL, 78), cut, cut + 6);
    volatile int most = INT16_MAX;
    int count = most;
    puts(count + 1 < count ? "wraps" : "assumed not to");
    char text[16], *at = text;
    strcpy(at++, "flash");
    strcat(text, (char[]){'!', 0});
    sprintf(text + 6, "only%d", (int)(at - text));
    printf("%s %d%d%d\\n", text, !strcmp(text, "flash!only1"), !strncmp(at, "lasx", 3),
           (int)(strstr(text, "only") - text));
    while (malloc(16)) { period++; }
    printf("heap to %u\\n", (unsigned)__brkval);""",
    """#include <inttypes.h>
    #include <stdlib.h>
    #include "os/net/netstack.h"
    #include "queue.h"
    extern char *__brkval;
    int twice(int), third(void);""",
)
TWICE = ".global twice\ntwice: lsl r24\nrol r25\nret\n"
QUEUE = '#include "queue.h"\nvoid fill(void) { waiting = DEPTH; }\n'


@pytest.mark.long
def test_a_makefile_is_honoured_and_every_change_rebuilds(tmp_path):
    files = {"node/node.c": NODE, "node/other.c": program(), "node/Makefile": MAKEFILE % 15}
    files |= {"shared/queue.c": QUEUE, "shared/twice.S": TWICE}
    files["shared/queue.h"] = header = "#define DEPTH 7\nint waiting;\nvoid fill(void);\n"
    top = lay_out(tmp_path / "Zoë's work", {**files, "vendor/t.c": "int third() { return 3; }"})
    for command in "avr-gcc -mmcu=atmega128 -c t.c", "avr-ar rcs libthird.a t.o":
        subprocess.run(command.split(), cwd=top / "vendor", check=True)
    before = snapshot(top)
    built = build.image(top / "node/node")
    assert snapshot(top) == before
    said = Mote(built.elf).console(2).decode()
    assert "it costs 5 #|15|7|42|3|2.50\n" in said
    for n in 0, -1, 1234567890123456789, -(2**63):
        bits = n % 2**64
        hexadecimal = f"{bits:#018x}" if n else "0" * 18
        assert f"[{n} {bits:22} {n:<+8} {hexadecimal} {bits:03o} 70000% and {bits:X}]" in said
    assert "\n8 12345 ....\n" in said
    assert "wraps" in said
    assert "flash!only1 116" in said
    data = ["avr-objcopy", "-O", "binary", "-j", ".data", built.elf, tmp_path / "ram"]
    subprocess.run(data, check=True)
    assert not re.search(b"flash|only|lasx", (tmp_path / "ram").read_bytes())
    # The deepest handshake needs well over 500 bytes of stack, below the end of RAM at 0x1100.
    assert 0x1100 - int(re.search(r"heap to (\d+)", said)[1]) > 500
    assert said.count("malloc: out of memory") == 1
    assert any("bytes for malloc" in line for line in built.warnings)

    for warnings in built.warnings, build.image(top / "node/node").warnings:
        assert any(re.search(r"Zoë's work/node/node.c:\d+.*truncated", line) for line in warnings)

    lay_out(top, {"shared/queue.h": header.replace("7", "8")})
    assert b"|15|8|" in Mote(build.firmware(top / "node/node")).console(2)
    lay_out(top, {"node/Makefile": (MAKEFILE % 15).replace("costs 5", "costs 6")})
    assert b"costs 6 #|15|8|" in Mote(build.firmware(top / "node/node")).console(2)


CXX = """#include "contiki.h"
#include "net/netstack.h"
#include "net/nullnet/nullnet.h"
#include "sys/node-id.h"
#include "sys/log.h"
#define LOG_MODULE "C++"
#define LOG_LEVEL LOG_LEVEL_INFO
static volatile int eleven = 11;
struct Shape { virtual int sides() const = 0; virtual ~Shape() {} };
template <int N> struct Polygon : Shape {
  int more;
  Polygon() : more(eleven) { if (N == 3) LOG_INFO("constructed\\n"); }
  int sides() const override { LOG_INFO("counting\\n"); return N + more; }
};
static Polygon<3> constructed;
static etimer timer;
PROCESS(app, "app");
AUTOSTART_PROCESSES(&app);
PROCESS_THREAD(app, ev, data)
{
  PROCESS_BEGIN();
  nullnet_set_input_callback([](const void *got, uint16_t, const linkaddr_t *, const linkaddr_t *) {
    LOG_INFO("got %d\\n", *static_cast<const uint8_t *>(got));
  });
  for (;;) {
    etimer_set(&timer, 5 * CLOCK_SECOND);
    PROCESS_WAIT_EVENT_UNTIL(etimer_expired(&timer));
    static uint8_t sum;
    Shape *made = new Polygon<4>;
    sum = constructed.sides() + made->sides();
    delete made;
    nullnet_buf = &sum;
    nullnet_len = 1;
    NETSTACK_NETWORK.output(NULL);
  }
  PROCESS_END();
}
"""


def test_a_scenarios_source_in_cxx_runs_and_sends(tmp_path):
    """All the headers that an application can include are in it, too."""
    kernel, board = ROOT / "os/kernel", ROOT / "os/micaz"
    headers = [path.relative_to(kernel) for path in sorted(kernel.rglob("*.h"))]
    headers += [path.relative_to(board) for path in sorted(board.glob("dev/*.h"))]
    every = "".join(f'#include "{name}"\n' for name in ("contiki.h", *headers, "mk_net.h"))
    every = every.replace('#include "net/netstack-cplusplus.h"\n', "")
    makefile = f"PROJECT_SOURCEFILES += every.cpp\n{END}"
    lay_out(tmp_path, {"node.cpp": CXX, "every.cpp": every, "Makefile": makefile})
    runs = "<source>[CONFIG_DIR]/node.cpp</source><commands>make node.z1 TARGET=z1</commands>"
    scenario = csc(PAIR, runs, kind="org.contikios.cooja.mspmote.Z1MoteType")
    result = succeed(save(tmp_path, scenario), tmp_path / "out", "--duration", 45)
    assert "is a Z1MoteType, and runs here as a MICAz" in result.stderr
    said = (tmp_path / "out/serial.log").read_text()
    assert said.count("constructed") == len(PAIR) and "[INFO: C++       ] got 29" in said


def test_a_scenario_runs_no_command(tmp_path):
    lay_out(tmp_path, {"node.c": program(), "Makefile": f"X := $(shell touch ran)\n{END}"})
    line = refusal(tmp_path, csc(runs="<app>[CONFIG_DIR]/node.c</app>"))
    assert "Makefile:1: the function shell could run commands" in line
    assert not (tmp_path / "ran").exists()


def test_a_scenarios_commands_are_not_ignored(tmp_path):
    runs = "<source>node.c</source><commands>make node.sky MAKE_MAC=MAKE_MAC_TSCH</commands>"
    line = refusal(lay_out(tmp_path, {"node.c": program()}), csc(runs=runs))
    assert "its <commands> set MAKE_MAC" in line


@pytest.mark.parametrize(
    ("top", "body", "conf", "message"),
    [
        ('#include "net/rime/rime.h"', "", "", "includes net/rime/rime.h, but motekey has no Rime"),
        ('#include "simple-udp.h"', "", "", "simple-udp.h, but motekey has no IPv6"),
        ('#include "dev/adxl345.h"', "", "", "adxl345.h, but that is for another chip"),
        ("", "tsch_set_coordinator(1);", "", "uses tsch_set_coordinator, but motekey has no TSCH"),
        (
            '#include "net/netstack.h"',
            "const struct radio_driver *radio = &NETSTACK_RADIO; radio->on();",
            "",
            "points to a driver",
        ),
        ("", "", "#define LLSEC802154_CONF_ENABLED 1", "replaces Contiki's link security"),
        ("", "", "#define NETSTACK_CONF_MAC nullmac_driver", "takes no other MAC"),
    ],
)
def test_what_motekey_lacks_is_said_in_a_sentence(tmp_path, top, body, conf, message):
    lay_out(tmp_path, {"node.c": program(body, top), "project-conf.h": conf})
    with pytest.raises(MotekeyError, match=f"^cannot build the application [^ ]*: [^;]*{message}"):
        build.firmware(tmp_path)


def test_cxx_cannot_read_flash_as_if_it_were_ram(tmp_path):
    source = program("csma_driver.on();", '#include "net/mac/csma/csma.h"')
    with pytest.raises(MotekeyError, match="cannot read csma_driver"):
        build.firmware(lay_out(tmp_path, {"node.cpp": source}))


def test_the_command_names_a_files_image_and_shows_its_warnings(tmp_path):
    send = 'NETSTACK_RADIO.send("secret", 6);'
    lay_out(tmp_path, {"raw.c": program(send, '#include "net/netstack.h"'), "b.c": program()})
    assert motekey("ca", "init", tmp_path / "ca").exit_code == 0
    result = motekey(
        "firmware", tmp_path / "raw.c", "--ca", tmp_path / "ca", "--out", tmp_path / "o"
    )
    assert re.search(r"raw.c:\d+: .*neither encrypted nor authenticated", result.stderr)
    assert {"raw.elf", "raw.hex"} <= set(snapshot(tmp_path / "o"))
