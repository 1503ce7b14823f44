# The library as tests/fuzz links it. Coverage is of the protocols only, which keeps it quick.

CC_fuzzing     := clang
AR_fuzzing     := $(AR)
CFLAGS_fuzzing := -std=c11 -O1 -g -fsanitize=fuzzer-no-link,address,undefined \
                  -fno-sanitize-recover=all -fsanitize-coverage-ignorelist=tests/fuzz/uncovered.txt \
                  -DMK_CONF_GATEWAY=1

.PHONY: fuzz

fuzz: setup
	MOTEKEY_BUILD='$(abspath $(BUILD))' $(BIN)/pytest -n auto -m long tests/fuzz tests/gateway/test_fuzz.py
