# The golden hashes from another compiler, and from another CPU. tape.h says how the second works.

.PHONY: deps-portable test-portable test-clang test-arm64 arm64-replay

deps-portable:
	@.ci/install-packages build test portable

test-portable: test-clang test-arm64

test-clang: | $(filter deps-%,$(MAKECMDGOALS))
	@$(MAKE) --no-print-directory CC=clang BUILD=build/clang cli-hashes

test-arm64: $(BUILD)/hashes.tape arm64-replay
	@qemu-aarch64 -L /usr/aarch64-linux-gnu build/arm64/replay <$<

$(BUILD)/hashes.tape: $(BUILD)/recording-retrofx always
	@rm -f $@
	@TAPE="$(abspath $@)" RETROFX="$(abspath $<)" bats tests/filters/hashes.bats </dev/null
	@TAPE="$(abspath $@)" RETROFX="$(abspath $<)" tests/filters/print-hashes -bits 32 >/dev/null

# This machine's headers serve to declare the libraries, but must not hide the C runtime's.
arm64-replay: | $(filter deps-%,$(MAKECMDGOALS))
	@$(MAKE) --no-print-directory BUILD=build/arm64 CC=aarch64-linux-gnu-gcc SANITIZE= LDFLAGS= \
		CFLAGS='-O2 -ffunction-sections -fdata-sections' CPPFLAGS=-DREPLAY LIBRARY_LIBS= \
		LIBRARY_CFLAGS='$(subst -isystem,-idirafter,$(LIBRARY_CFLAGS))' build/arm64/replay

TAPE_OBJECTS := $(addprefix $(BUILD)/tests/portable/,tape.o answers.o conversions.o)
wrap = $(shell sed -n 's/^WRAP(\(.*\));/-Wl,--wrap=\1/p' $(1:%=tests/portable/%.c))

# As one object, so that the runner's calls to itself are not wrapped.
$(BUILD)/whole-runner.o: $(filter $(BUILD)/src/runner/%,$(OBJECTS))
	@$(CC) -r $^ -o $@

$(BUILD)/recording-retrofx: $(BUILD)/src/cli/main.o $(BUILD)/tests/portable/record.o \
		$(BUILD)/whole-runner.o $(TAPE_OBJECTS) $(ARCHIVE)
	@$(LINK) $(call wrap,answers record)

UNREPLAYED_SOURCES := $(filter src/cli/% src/job/% src/media/% %/launch.c,$(PLAIN_SOURCES))

# What calls a library is wrapped, so nothing reaches it and the linker drops it.
$(BUILD)/replay: $(BUILD)/tests/portable/replay.o $(TAPE_OBJECTS) \
		$(filter-out $(addprefix $(BUILD)/,$(UNREPLAYED_SOURCES:.c=.o)),$(OBJECTS))
	@$(LINK) $(call wrap,answers) -Wl,--gc-sections
