# The system, as two archives: libos.a has os/, and libcore.a has protocols/ and crypto/.

# Applications with the same settings share one build of os/.
OS_BUILD    := $(FIRMWARE_BUILD)/obj/$(VARIANT)$(APP_SYSTEM_KEY:%=-%)
MAC_SOURCES := $(if $(BASELINE),os/net/baseline/*.c os/net/baseline/security/$(BASELINE).c, \
                 os/net/motekey/*.c os/net/gateway/*.c)
OS_SOURCES  := $(sort $(shell find os/kernel os/$(BOARD) os/net -name '*.c' \
                 $(patsubst %,! -path 'os/net/%/*',motekey gateway baseline)) $(wildcard $(MAC_SOURCES)))
OS_OBJECTS  := $(OS_SOURCES:%=$(OS_BUILD)/%.o)

OS_COMPILE = $(FIRMWARE_CC) $(WARNINGS) $(OS_SETTINGS)
OS_SETTINGS = -g -fno-common $(BOARD_CFLAGS) \
  $(FIRMWARE_INCLUDES) $(LIB_INCLUDES) $(SUITE_FLAG) -DMK_BUILDING_FIRMWARE \
  $(if $(BASELINE),-DMK_BUILDING_BASELINE) $(DEFINES:%=-D%) $(APP_SYSTEM_FLAGS)

# The protocols and these get BOARD_WHOLE. Drivers with interrupts stay out, for their sake, and so
# does crypto/, whose code must stay as its timing was tested: it gets only BOARD_CRYPTO.
WHOLE_SOURCES := os/net/% os/kernel/% $(BOARD_WHOLE_SOURCES)
CORE_BUILD      := $(FIRMWARE_BUILD)/obj
CORE_OBJECTS    := $(patsubst %,$(CORE_BUILD)/%.o,$(LIB_SOURCES) $(EXTRA_SOURCES_$(BOARD_TARGET))) \
                   $(MK_GENERATED:%=$(FIRMWARE_LIBRARY)/gen/%.o)
CRYPTO_COMPILE   = $($(FIRMWARE_LIBRARY)_COMPILE) -DMK_BUILDING_FIRMWARE $(BOARD_CRYPTO)
PROTOCOL_COMPILE = $($(FIRMWARE_LIBRARY)_FLAGS) -DMK_BUILDING_FIRMWARE -DMK_CONF_STORE_APART \
                   $(BOARD_WHOLE)

ifneq ($(TARGET),$(BOARD_TARGET))
$(eval $(call library,$(FIRMWARE_LIBRARY),$(BOARD_TARGET)))
endif
OS_FLAGS = $(OS_COMPILE) $(BOARD_WHOLE) $(WHOLE_SOURCES)
$(eval $(call remember,$(OS_BUILD)/os/flags,OS_FLAGS))
$(eval $(call remember,$(CORE_BUILD)/protocols/flags,PROTOCOL_COMPILE))
$(eval $(call remember,$(CORE_BUILD)/crypto/flags,CRYPTO_COMPILE))
$(eval $(call remember,$(CORE_BUILD)/objects,CORE_OBJECTS))
$(eval $(call remember,$(OS_BUILD)/os/objects,OS_OBJECTS))

$(OS_BUILD)/os/%.o: os/% $(OS_BUILD)/os/flags | $(GEN)/sources.mk
	mkdir -p $(@D)
	$(OS_COMPILE) $(if $(filter $(WHOLE_SOURCES),$<),$(BOARD_WHOLE)) -MD -MP -c $< -o $@

$(CORE_BUILD)/protocols/%.o: protocols/% $(CORE_BUILD)/protocols/flags | $(GEN)/sources.mk
	mkdir -p $(@D)
	$(PROTOCOL_COMPILE) -MMD -MP -c $< -o $@

$(CORE_BUILD)/crypto/%.o: crypto/% $(CORE_BUILD)/crypto/flags | $(GEN)/sources.mk
	mkdir -p $(@D)
	$(CRYPTO_COMPILE) -MMD -MP -c $< -o $@

# An archive, so that a driver which nothing calls brings neither its buffers nor its interrupts.
$(OS_BUILD)/libos.a: $(OS_OBJECTS) $(OS_BUILD)/os/objects
	rm -f $@
	$(AR_$(BOARD_TARGET)) rcsD $@ $(OS_OBJECTS)

$(CORE_BUILD)/libcore.a: $(CORE_OBJECTS) $(CORE_BUILD)/objects
	rm -f $@
	$(AR_$(BOARD_TARGET)) rcsD $@ $(CORE_OBJECTS)

-include $(OS_OBJECTS:.o=.d) $(CORE_OBJECTS:.o=.d)
