# CA=dir: the verification table of the authority in that folder, made from its public key alone.
# Gives CA_SUITE, and $(call ca_object,TARGET); both are empty without CA.

# Only from the command line: a CA in the environment is likely some other program's.
ifneq ($(origin CA),command line)
CA :=
endif

ifneq ($(CA),)

CA_READ   = PYTHONPATH=tools $(PYTHON) -B -m codegen.authority '$(subst ','\'',$(CA))'
CA_FOUND := $(shell $(CA_READ) 2>&1)
ifneq ($(.SHELLSTATUS),0)
$(error $(CA_FOUND))
endif
CA_SUITE := $(word 1,$(CA_FOUND))
# Named by the key's hash, so that no table outlives a change of key.
CA_TABLE := $(BUILD)/authority/$(word 2,$(CA_FOUND))

ca_object = $(CA_TABLE)-$(1).o

$(CA_TABLE).c: $(GENERATOR) protocols/include/motekey/suite_table.h
	mkdir -p $(@D)
	$(CA_READ) $@

$(CA_TABLE)-%.o: $(CA_TABLE).c $(BUILD)/%/lib/flags | $(BUILD)/gen/sources.mk
	$($(BUILD)/$*_COMPILE) -MMD -MP -c $< -o $@

-include $(wildcard $(CA_TABLE)-*.d)

endif
