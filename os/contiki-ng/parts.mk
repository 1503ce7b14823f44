# Routing and the gateway, for an application that includes their headers. Contiki-NG links every
# object, so any other application is built without them.

motekey_includes = $(if $(shell grep -lsE 'include *["<]mk_$(1)\.h' $(MOTEKEY_OWN_FILES) </dev/null),$(1))

MOTEKEY_OWN_FILES := $(wildcard $(foreach folder,. $(PROJECTDIRS),$(folder)/*.[ch] $(folder)/*.[ch]pp))
ifeq ($(origin MOTEKEY_PARTS),undefined)
MOTEKEY_PARTS := $(strip $(call motekey_includes,route) $(call motekey_includes,gateway))
endif
ifneq ($(filter-out route gateway,$(MOTEKEY_PARTS)),)
$(error MOTEKEY_PARTS is $(MOTEKEY_PARTS): use route, gateway or nothing)
endif

CFLAGS += $(addprefix -I$(MOTEKEY_ROOT)/os/net/,route gateway) -DMK_CONF_ROUTING=$(if $(MOTEKEY_PARTS),1,0)
MOTEKEY_FOLDERS := crypto $(addprefix protocols/,credentials edhoc link revocation) os/net/motekey \
  $(if $(MOTEKEY_PARTS),os/net/route)

ifneq ($(filter gateway,$(MOTEKEY_PARTS)),)
CFLAGS += -DMK_CONF_GATEWAY=1
MOTEKEY_FOLDERS += protocols/oscore protocols/uplink os/net/gateway os/contiki-ng/gateway

# mk_gateway_console.c takes this name, and calls it by the other.
$(OBJECTDIR)/serial-line.o: CFLAGS += -Dserial_line_input_byte=mk_plain_serial_line_input_byte

$(OBJECTDIR)/mk_gateway_board.o: $(MOTEKEY_OWN_FILES)
$(OBJECTDIR)/mk_gateway_board.o: CFLAGS += \
  -DMK_FIRMWARE_ID=$(firstword $(shell cat $(MOTEKEY_OWN_FILES) </dev/null | cksum))UL
endif

# A file holds the last value, since a change must rebuild every object.
ifneq ($(shell cat $(MOTEKEY_GEN)/parts 2>/dev/null),parts $(MOTEKEY_PARTS).)
.PHONY: $(MOTEKEY_GEN)/parts
endif
$(MOTEKEY_GEN)/parts:
	$(Q)mkdir -p $(@D)
	$(Q)echo 'parts $(MOTEKEY_PARTS).' > $@
