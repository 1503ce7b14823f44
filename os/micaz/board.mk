# The MICAz, for os/firmware.mk. Every board gives these three.

# Its processor, of make/processors; how objcopy and size are named; and what gets flashed.
BOARD_TARGET         := micaz
BOARD_BINUTILS       := avr-
BOARD_FLASH_SECTIONS := .text .data

# The rest is optional. A board with another AVR sets AVR_PART.

ifneq ($(and $(filter firmware,$(MAKECMDGOALS)),$(filter-out atmega128,$(AVR_PART))),)
$(error the firmware is for the MICAz's ATmega128: MCU=$(MCU) is for `make install`)
endif

BOARD_CFLAGS   := -DF_CPU=7372800UL
BOARD_INCLUDES := -Ios/micaz/libc

# The protocols and their glue are optimised as a whole when they are linked, which saves over 2 KB.
# The parameters keep a function with buffers out of a caller that also runs curve code.
BOARD_WHOLE := -flto -flto-partition=none -fira-algorithm=priority -fno-gcse \
  -fmerge-all-constants --param large-stack-frame=16 --param large-stack-frame-growth=0
BOARD_WHOLE_SOURCES := $(patsubst %,os/micaz/%.c,adc battery-sensor cc2420 crystal eeprom gateway-report leds light-sensor main \
  pins printf-plain sleep storage survey uart watchdog)

# crypto/ shares its functions' register saves, at a few cycles a call.
BOARD_CRYPTO := -mcall-prologues

# The deepest that the system takes the stack by itself, in any suite and method, and what the
# interrupts of every image add when one breaks into another. tests/firmware/test_stack.py holds them
# to the emulator and the image. Static data may take the rest of the RAM.
SYSTEM_STACK      := 339
INTERRUPT_STACK   := 101
BESIDE_STACK      := $(shell echo $$((4096 - $(SYSTEM_STACK) - $(INTERRUPT_STACK))))
FIRMWARE_MAX_DATA ?= $(BESIDE_STACK)

# An application's EEMEM variables follow the store. The linker has the EEPROM at 0x810000.
EEMEM_AT     := $(shell awk '/^.define MK_STORE_SIZE / { print $$3; exit }' \
                  protocols/include/motekey/store.h)
BOARD_LDFLAGS = -Wl,--section-start=.eeprom=$$(printf %x $$((0x810000 + $(EEMEM_AT))))

# What BOARD_WHOLE compiles goes through tools/codegen/shrink, since the link finds this `as` first.
# It leaves alone what an interrupt runs, and the most of what runs at each step of curve work.
SHRINK        := $(BUILD)/firmware/shrink/as
SHRINK_URGENT := __vector_ mac_screen mk_net_now mk_edhoc_run_script mk_session_can_step \
  mk_preview_is_due has_store_work mk_store_read
BOARD_LDFLAGS += -B$(dir $(SHRINK))

export SHRINK_COMMAND = PYTHONPATH=tools $(PYTHON) -B -m codegen.shrink \
  --order os/micaz/link-order.txt $(SHRINK_URGENT:%=--urgent %)

$(SHRINK): $(wildcard tools/codegen/shrink/*.py)
	mkdir -p $(@D)
	printf '%s\n' '#!/bin/sh' 'for last; do :; done' \
	  'eval "$$SHRINK_COMMAND" \"\$$last\" && exec avr-as "$$@"' > $@.new
	chmod +x $@.new
	mv $@.new $@

# The linker's own script, with two insertions. AES's S-box, which is aligned to 256 bytes, leads the
# constants, so that little is left empty before it. The code is in link-order.txt's order.
BOARD_SCRIPT := $(BUILD)/firmware/micaz.ld

$(BOARD_SCRIPT): os/micaz/link-order.txt os/micaz/board.mk $(SHRINK)
	mkdir -p $(@D)
	sed -e '/^#/d' -e 's/.*:.*/*&(.text*)/; t' -e 's/.*/*(.text.& .text.&.*)/' $< > $@.order
	avr-ld -m avr51 --verbose | sed -e '1,/^=====/d; /^=====/d' -e '/^ *\*(\.text)$$/r $@.order' \
	  -e '/^ *\*(\.progmem\*)$$/i *(.progmem.data.mk_aes_sbox)' > $@

# $(call board_check,MAP) goes before the commands that compile the application and link the image.
board_check = sh os/micaz/fit.sh $(FIRMWARE_MAX_DATA) $(EEMEM_AT) $(1)

# $(call board_room,ELF,MAP) says what the application has left, or fails if its stack does not fit.
BOARD_ROOM_TOOLS := $(patsubst %,tools/codegen/%.py,room depth avr/listing avr/registers avr/stack)
board_room = PYTHONPATH=tools $(PYTHON) -B -m codegen.room --name=$(APP_NAME) \
  --system=$(SYSTEM_STACK) --waived=$$(($(FIRMWARE_MAX_DATA) - $(BESIDE_STACK))) \
  $(1) $(2) $(APP_OBJECTS) $(APP_ARCHIVES)

# The setting that wins RAM for an application whose stack does not fit, and what it gives up.
BOARD_THRIFT       := MK_CONF_NEIGHBOURS=12
BOARD_THRIFT_MEANS := keeps fewer neighbours keyed at once, and further ones take turns
