# Stands in for the user's build system: it offers a module the variables and the hooks that
# os/contiki-ng relies on, and builds our own kernel with board.c for the host.

MOCK            := $(dir $(lastword $(MAKEFILE_LIST)))
OS              := $(MOCK)../../../os
BUILD_DIR_BOARD := out/$(TARGET)
OBJECTDIR       := $(BUILD_DIR_BOARD)/obj
CONTIKI_CPU     := cpu/$(TARGET)
MAKE_MAC        ?= MAKE_MAC_CSMA
MODULES         := os/net/nullnet
APPLICATION     ?= $(OS)/../apps/ping/ping.c
MODULEDIRS      := $(MODULES_REL)

# A missing file is then not made for its own sake, as in the real one.
.SECONDARY:

include $(foreach folder,$(MODULEDIRS),$(folder)/Makefile.$(notdir $(folder)))

KERNEL := lib/random net/linkaddr net/packetbuf $(addprefix sys/,ctimer etimer log process timer)
STORAGE := $(or $(filter nrf52840,$(TARGET)),$(if $(filter native,$(TARGET)),disk),flash)
FILES := $(patsubst %,$(MOCK)%.c,board csma-output $(STORAGE) nullnet rs232 serial-line) \
  $(APPLICATION) $(KERNEL:%=$(OS)/kernel/%.c) $(wildcard $(MODULEDIRS:%=%/*.c))
vpath %.c $(sort $(dir $(FILES)))
CFLAGS += -DCONTIKI_TARGET_COOJA=$(if $(filter cooja,$(TARGET)),1,0)
CFLAGS += -DCONTIKI_TARGET_NATIVE=$(if $(filter native,$(TARGET)),1,0)
CFLAGS += -std=gnu11 -Wall -Werror -I$(MOCK) -I$(OS)/kernel $(MODULEDIRS:%=-imacros %/module-macros.h)

objects = $(patsubst %,$(OBJECTDIR)/%.o,$(basename $(notdir $(1))))

program: $(call objects,$(FILES) $(CONTIKI_SOURCEFILES))
	$(CC) $^ -Wl,-z,noexecstack -o $@

# The module's sources alone, for a processor that board.c does not run on.
module.o: $(call objects,$(CONTIKI_SOURCEFILES))
	$(CC) -nostdlib -r $^ -o $@

$(OBJECTDIR)/%.o: %.c
	mkdir -p $(@D)
	$(CC) $(CFLAGS) -c $< -o $@

clean:
	rm -rf $(BUILD_DIR_BOARD)
