# The MSP430, with clang. docs/reference/processors.md has the options.

CC_msp430      := clang
AR_msp430      := llvm-ar
CFLAGS_msp430  := --target=msp430 -std=c11 -O2 -nostdlibinc -isystem crypto/msp430/include \
                  -include crypto/msp430/helpers.h -ffunction-sections -fdata-sections \
                  -DMK_BUILDING_MSP430
COMPACT_msp430 := -Os
ifneq ($(filter MK_CONF_SMALL MK_CONF_SMALL=%,$(DEFINES)),)
CFLAGS_msp430  += -Oz
COMPACT_msp430 := -Oz
endif
EXTRA_SOURCES_msp430 := crypto/msp430/mk_msp430_helpers.S

# For motekey.targets.msp430, on the host.
$(BUILD)/replay/libreplay.so: tools/msp430/replay.c make/processors/msp430.mk
	mkdir -p $(@D)
	$(CC) -std=c11 -O2 -fPIC -shared $(WARNINGS) $< -o $@.new
	mv $@.new $@

.PHONY: msp430-replay
msp430-replay: $(BUILD)/replay/libreplay.so
