# make firmware APP=collect SUITE=p256: a board's image, as $(BUILD)/firmware/NAME-SUITE.elf and .hex.
# APP is a name in apps/, or a program (docs/guide/projects.md). CA=dir adds that authority's table.
# SECURITY=shared-key or none makes a baseline for simulations instead, as NAME-SECURITY.elf.

# A board is a folder of os/, with its drivers, its contiki-conf.h and a board.mk like the MICAz's.
# BOARD comes from the command line only, and any but the first builds in $(BUILD)/firmware-BOARD.
BOARDS := micaz

BOARD := $(firstword $(BOARDS))
APP   ?= collect
# Like BOARD, from the command line only.
SECURITY := motekey
SUITE ?= $(or $(CA_SUITE),$(MK_SUITE_DEFAULT))

include make/suites.mk

ifneq ($(words $(BOARD)) $(words $(filter $(BOARDS),$(BOARD))),1 1)
$(error BOARD=$(BOARD) is unknown: use one of $(BOARDS))
endif
include os/$(BOARD)/board.mk

FIRMWARE_BUILD    := $(BUILD)/firmware$(addprefix -,$(filter-out $(firstword $(BOARDS)),$(BOARD)))
FIRMWARE_INCLUDES := $(BOARD_INCLUDES) -Ios/$(BOARD) -Ios/kernel $(addprefix -Ios/net/,motekey route gateway) \
  $(addprefix -Ios/kernel/,sys lib dev net net/mac net/mac/csma net/mac/framer net/nullnet services)
FIRMWARE_LIBRARY  := $(BUILD)/$(BOARD_TARGET)
FIRMWARE_CC        = $(CC_$(BOARD_TARGET)) $(CFLAGS_$(BOARD_TARGET)) $(COMPACT_$(BOARD_TARGET))

CPPCHECK_FLAGS += $(filter-out %/libc,$(FIRMWARE_INCLUDES)) -UPROJECT_CONF_PATH
# cppcheck would go over every file again for each of these.
CPPCHECK_FLAGS += $(addprefix -UMK_,BUILDING_MSP430 BUILDING_FIRMWARE CONF_MSP430_MPY CONF_MSP430_NO_MPY)
CPPCHECK_FLAGS += -UMK_BUILDING_BASELINE

.PHONY: firmware

ifneq ($(filter firmware,$(MAKECMDGOALS)),)

comma := ,
ifneq ($(filter MK_CONF_ISE MK_CONF_ISE=%,$(subst $(comma), ,$(DEFINES))),)
$(error MK_CONF_ISE needs the multiply-accumulate unit of crypto/rtl/asip, and gives wrong answers \
  on an ATmega128: leave it out of DEFINES)
endif

BASELINE := $(filter-out motekey,$(SECURITY))
ifneq ($(words $(SECURITY)) $(words $(filter motekey shared-key none,$(SECURITY))),1 1)
$(error SECURITY=$(SECURITY) is unknown: use motekey, shared-key or none)
endif
ifneq ($(and $(BASELINE),$(CA)),)
$(error SECURITY=$(BASELINE) is a baseline for simulations, not for the nodes of an authority)
endif

SUITE_FLAG := $(call mk_suite_flag,SUITE)

# Its messages follow each other within a second, so waiting for checks is much of a handshake.
ifeq ($(SUITE),opf160)
SUITE_FLAG += -DRADIO_DUTY_HALF_CHECKS=8
endif

ifneq ($(CA_SUITE),$(if $(CA),$(strip $(SUITE))))
$(error SUITE=$(SUITE), but the authority in $(CA) is for $(CA_SUITE))
endif

VARIANT := $(or $(BASELINE),$(SUITE))

include os/make/project.mk os/make/system.mk os/make/application.mk os/make/image.mk

endif
