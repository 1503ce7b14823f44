# libmotekey.a: everything under crypto/ and protocols/, and what the generator writes.

WARNINGS := -Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes

# From the command line only: flags that follow the library's own.
EXTRA_CFLAGS :=

# The values of TARGET. Each has a file in make/processors, which gives, with its name at the end:
#   CC_, AR_, CFLAGS_   the compiler, the archiver and the flags
#   COMPACT_            optional: more flags, for code whose size matters more than its speed
#   EXTRA_SOURCES_      optional: assembly that only its library holds
PROCESSORS := micaz msp430 cortex-m3 cortex-m4 host
include $(PROCESSORS:%=make/processors/%.mk)

ifndef CC_$(TARGET)
$(error TARGET=$(TARGET) is unknown: use one of $(PROCESSORS))
endif

GEN          := $(BUILD)/gen
GENERATOR    := $(shell find tools/codegen -name '*.py') \
                crypto/include/motekey/ecc.h crypto/field/field.h crypto/field/opf_prime.h
LIB_INCLUDES := -I. -Icrypto/include -Iprotocols/include -I$(GEN)
LIB_SOURCES  := $(sort $(shell find $(wildcard crypto protocols) -name '*.c'))
LIB_HEADERS  := $(wildcard crypto/include/motekey/*.h protocols/include/motekey/*.h)

$(GEN)/sources.mk: $(GENERATOR)
	mkdir -p $(@D)
	PYTHONPATH=tools $(PYTHON) -B -m codegen --out $(@D)
	touch $@

# Gives MK_GENERATED. These goals must work before Python is installed.
PLAIN_GOALS := help setup demo test test-long fuzz bench figures area link-order gateway-bench lint% format clean mote taint rtl-%
ifneq ($(filter-out $(PLAIN_GOALS),$(MAKECMDGOALS)),)
include $(GEN)/sources.mk
endif

# $(call remember,FILE,VARIABLE): FILE is rewritten only when VARIABLE's value changes, so that what
# depends on it is rebuilt after a change of flags or of the list of sources.
define remember
$(1): FORCE
	mkdir -p $$(@D)
	printf '%s\n' '$$(subst ','\'',$$($(2)))' > $$@.new
	if cmp -s $$@.new $$@; then rm $$@.new; else mv $$@.new $$@; fi
endef

include make/authority.mk

# $(call library,DIR,TARGET): the rules for DIR/libmotekey.a.
define library
$(1)_COMPILE = $$(CC_$(2)) $$(CFLAGS_$(2)) $$(WARNINGS) $$(LIB_INCLUDES) $$(DEFINES:%=-D%) \
               $$(EXTRA_CFLAGS)
$(1)_OBJECTS = $$(patsubst %,$(1)/lib/%.o,$$(LIB_SOURCES) $$(EXTRA_SOURCES_$(2))) \
               $$(MK_GENERATED:%=$(1)/gen/%.o)
$(1)_FLAGS   = $$($(1)_COMPILE) $$(COMPACT_$(2))
$(call remember,$(1)/lib/flags,$(1)_FLAGS)
$(call remember,$(1)/lib/objects,$(1)_OBJECTS)

$(1)/lib/%.o: % $(1)/lib/flags | $$(GEN)/sources.mk
	mkdir -p $$(@D)
	$$($(1)_COMPILE) $$(if $$(filter protocols/%,$$<),$$(COMPACT_$(2))) -MMD -MP -c $$< -o $$@

$(1)/gen/%.o: $$(GEN)/% $(1)/lib/flags
	mkdir -p $$(@D)
	$$($(1)_COMPILE) -Wa,--noexecstack -MMD -MP -c $$< -o $$@

$(1)/libmotekey.a: $$($(1)_OBJECTS) $(1)/lib/objects
	rm -f $$@
	$$(AR_$(2)) rcsD $$@ $$($(1)_OBJECTS)

-include $$($(1)_OBJECTS:.o=.d)
endef

$(eval $(call library,$(BUILD)/$(TARGET),$(TARGET)))

.PHONY: lib install print-compile FORCE

lib: $(BUILD)/$(TARGET)/libmotekey.a

install: lib $(call ca_object,$(TARGET))
	install -d '$(PREFIX)/lib' '$(PREFIX)/include/motekey'
	install -m 644 $(BUILD)/$(TARGET)/libmotekey.a '$(PREFIX)/lib'
	$(if $(CA),$(AR_$(TARGET)) rsD '$(PREFIX)/lib/libmotekey.a' $(call ca_object,$(TARGET)))
	install -m 644 $(LIB_HEADERS) '$(PREFIX)/include/motekey'
	echo 'Installed libmotekey.a for $(TARGET)$(if $(filter micaz,$(TARGET)), ($(AVR_PART))) and its headers in $(PREFIX)'

# For tools that compile their own files against the library.
print-compile:
	echo '$($(BUILD)/$(TARGET)_COMPILE)'
