# libFuzzer, under the sanitizers. `make fuzz-chain FUZZ_SECONDS=60` runs one target.

.PHONY: deps-fuzz fuzz
FUZZ_SECONDS ?= 300

deps-fuzz:
	@.ci/install-packages build sanitize

fuzz: | $(filter deps-%,$(MAKECMDGOALS))
	@for target in $(notdir $(wildcard tests/fuzz/corpus/*)); do $(MAKE) fuzz-$$target || exit; done

fuzz-%: always | $(filter deps-%,$(MAKECMDGOALS))
	@$(MAKE) --no-print-directory CC=clang SANITIZE=1 CPPFLAGS=-DFUZZING BUILD=build/fuzz \
		build/fuzz/fuzzer-$*
	tests/fuzz/run build/fuzz/fuzzer-$* $(FUZZ_SECONDS)

SKETCHES := $(addprefix $(BUILD)/tests/fuzz/,sketch.o scribble.o trial.o)
FUZZ_TARGETS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/fuzz/*_targets.c) tests/fuzz/stand_in.c) \
	$(SKETCHES)
WITH_STAND_IN := -Wl,--wrap=compiler_translate,--wrap=module_read
# Coverage is of what reads the input. Tracing the kernels too would only slow the search.
TRACED_SOURCES := $(filter src/base/% src/graph/% src/runner/% src/shader/% src/media/read/% \
	src/cli/option% src/cli/habits% src/job/sheet_looks% src/job/template% \
	$(patsubst %,src/media/write/%.c,cover exif_date geotag part_file stamp timecode),$(PLAIN_SOURCES))
# What these compare does not tell the fuzzer which bytes to try, and tracing it halves the speed.
FAR_FROM_INPUT := src/base/memory.c src/runner/% \
	$(foreach folder,spirv lower ir interpreter native,src/shader/$(folder)/%)

$(BUILD)/%.traced.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	@echo "CC $< (traced)"
	@$(COMPILE) -fsanitize=fuzzer-no-link -Dopen=open_within_folder \
		$(if $(filter $(FAR_FROM_INPUT),$<),-fno-sanitize-coverage=trace-cmp)

$(BUILD)/fuzzer-spirv: $(BUILD)/tests/fuzz/mutate_spirv.o
$(BUILD)/fuzzer-%: $(FUZZ_TARGETS) $(TRACED_SOURCES:%.c=$(BUILD)/%.traced.o) \
		$(filter-out $(TRACED_SOURCES:%.c=$(BUILD)/%.o),$(OBJECTS))
	@$(LINK) $(WITH_STAND_IN) -fsanitize=fuzzer -Wl,--defsym=LLVMFuzzerTestOneInput=fuzz_$*

$(BUILD)/tests/fuzz/fuzz_corpus_test: $(BUILD)/tests/fuzz/fuzz_corpus_test.o $(FUZZ_TARGETS) \
		$(BUILD)/tests/libsupport.a $(ARCHIVE)
	@$(LINK) $(WITH_STAND_IN) -lcmocka

$(BUILD)/tests/shader/native_test: $(BUILD)/tests/shader/native_test.o $(SKETCHES) \
		$(BUILD)/tests/libsupport.a $(ARCHIVE)
	@$(LINK) -lcmocka
