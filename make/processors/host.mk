# The computer that builds, and for the tests the same under sanitizers.

CC_host          := $(CC)
AR_host          := $(AR)
CFLAGS_host      := -std=c11 -O2 -fPIC -ffunction-sections -fdata-sections -DMK_CONF_GATEWAY=1
CC_sanitized     := $(CC)
AR_sanitized     := $(AR)
CFLAGS_sanitized := -std=c11 -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all \
                    -DMK_CONF_GATEWAY=1
