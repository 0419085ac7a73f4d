# make            command and library         make test         unit and command-line tests
# make deps       install what is missing      make lint         formatting and static analysis
# make demo       render demo.png              make bench        speed beside the peers
# make install    honours PREFIX and DESTDIR   make conformance  public suites, from CORPUS
# make man        refresh the filter reference make gallery      refresh the README's pictures
# make hashes     refresh the golden hashes    make dist         pack the last commit
# make fuzz       run each fuzzer in turn      make test-portable  hashes from Clang and NEON
#
# SANITIZE=1 builds apart, with clang, ASan and UBSan. WERROR=1 stops at a warning.
# FFMPEG_PREFIX=DIR builds against the shared FFmpeg libraries there, also apart.

VERSION := 0.2.0
PREFIX ?= /usr/local
CORPUS ?= ../shared
BUILD ?= build/$(if $(SANITIZE),sanitize,release)$(if $(FFMPEG_PREFIX),$(subst /,-,$(abspath $(FFMPEG_PREFIX))))
CFLAGS ?= $(if $(SANITIZE),-O1,-O2) -g1
PKG_CONFIG ?= pkg-config

# So one more build also holds a second compiler to the golden hashes.
ifeq ($(if $(SANITIZE),$(origin CC)),default)
CC := clang
endif

ifeq ($(filter -j%,$(MAKEFLAGS))$(filter-out 0,$(MAKELEVEL))$(filter clean,$(MAKECMDGOALS)),)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all deps deps-lint deps-bench demo install uninstall man gallery hashes test test-unit \
	test-cli test-man conformance bench lint lint-format lint-scripts lint-layers \
	format clean always

SONAME := libretrofx.so.0
SHARED_LIBRARY := $(BUILD)/libretrofx.so.$(VERSION)

all: retrofx $(SHARED_LIBRARY)

# ---- Flags

FFMPEG_LIBRARIES := libavformat libavcodec libavfilter libswscale libswresample libavutil
LIBRARIES := $(if $(FFMPEG_PREFIX),,$(FFMPEG_LIBRARIES)) \
	icu-uc libdeflate libexif lcms2 libjpeg libpng libtiff-4 libwebp libwebpdemux libwebpmux yaml-0.1
# stb is compiled in, src/base/late_library.h loads libheif and FreeType, and of OpenEXR only its C part
# is linked.
HEADERS_ONLY := stb libheif freetype2 OpenEXR

# Asked for at first use, so that `make deps test` sees what deps has just installed.
LIBRARY_CFLAGS = $(eval LIBRARY_CFLAGS := $(patsubst -I%,-isystem %,\
	$(shell $(PKG_CONFIG) --cflags $(LIBRARIES) $(HEADERS_ONLY))))$(LIBRARY_CFLAGS)
LIBRARY_LIBS = $(eval LIBRARY_LIBS := $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) \
	-lOpenEXRCore $(FFMPEG_LIBS))$(LIBRARY_LIBS)
# Static libraries of C++, which need one another in no one order.
GLSLANG_LIBS = -Wl,--start-group -lglslang-default-resource-limits \
	$(shell $(PKG_CONFIG) --libs glslang spirv SPIRV-Tools) -Wl,--end-group -lstdc++

SOURCE_FLAGS = -std=gnu11 -D_GNU_SOURCE -DRETROFX_VERSION='"$(VERSION)"' \
	$(if $(SANITIZE),-DSANITIZED -Wno-pass-failed) \
	-Iinclude -Isrc -I. -Itests -I$(BUILD)/generated $(LIBRARY_CFLAGS) $(CPPFLAGS) \
	-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla $(if $(WERROR),-Werror)

# The same bits on every machine: these follow CFLAGS so that nothing there can undo them.
EXACT_FLAGS := -fno-fast-math -ffp-contract=off -fno-math-errno
# One set of objects serves the command and the library.
RUNTIME_FLAGS := -fopenmp -pthread -fPIC -fno-semantic-interposition \
	$(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)

# ASan stops the same bad accesses, and in unrolled vector code these take minutes to compile.
KERNEL_FLAGS := $(if $(SANITIZE),$(addprefix -fno-sanitize=,null object-size pointer-overflow))

# src/base/idle_threads.h says why. Clang's libomp needs no such help.
STATIC_LIBGOMP := -l:libgomp.a -Wl,--exclude-libs,libgomp.a
OPENMP_LIBS = $(if $(findstring clang,$(shell $(CC) --version)),,$(STATIC_LIBGOMP))

COMPILE = $(CC) $(SOURCE_FLAGS) $(CFLAGS) $(EXACT_FLAGS) $(RUNTIME_FLAGS) -MMD -MP -c $< -o $@
LINK = $(CC) $(CFLAGS) $(RUNTIME_FLAGS) $(LDFLAGS) -Wl,--as-needed $^ $(OPENMP_LIBS) $(FIRST_LIBS) \
	$(LIBRARY_LIBS) -ldl -lm -o $@

# Keep in step with src/simd/isa.h.
MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)))
ISAS := $(or $(if $(filter x86_64,$(MACHINE)),baseline avx2 avx512),\
	$(if $(filter aarch64,$(MACHINE)),neon),baseline)
ISA_FLAGS_avx2 := -mavx2
ISA_FLAGS_avx512 := -mavx512f -mavx512bw -mavx512dq -mavx512vl

# ---- The program

# A filter is filters/NAME.c, or filters/NAME/NAME.c beside its other files.
FILTER_SOURCES := $(wildcard filters/*.c) \
	$(foreach folder,$(wildcard filters/*/),$(wildcard $(folder)$(notdir $(folder:/=)).c))
FILTER_NAMES := $(sort $(basename $(notdir $(FILTER_SOURCES))))
SOURCES := $(sort $(shell find src filters -name '*.c'))
KERNEL_SOURCES := $(filter %.simd.c,$(SOURCES)) $(FILTER_SOURCES)
COMPILER_SOURCE := src/shader/source/glslang.c
PLAIN_SOURCES := $(filter-out $(KERNEL_SOURCES) $(COMPILER_SOURCE) src/tools/% src/api/% src/cli/main.c,$(SOURCES))
EMBEDDED_FILES := $(sort $(wildcard filters/*.json data/palettes/*.hex data/*font.txt data/*.cube))
OBJECTS := $(PLAIN_SOURCES:%.c=$(BUILD)/%.o) \
	$(foreach isa,$(ISAS),$(KERNEL_SOURCES:%.c=$(BUILD)/%.$(isa).o))
GENERATED := $(addprefix $(BUILD)/generated/,filter_list.inc embedded_files.inc \
	$(patsubst data/%,%.inc,$(wildcard data/textures/*.p[gp]m)))
ARCHIVE := $(BUILD)/engine.a

retrofx: $(BUILD)/retrofx
	cp -f $< $@

# Start-up goes in finding the symbols of FFmpeg's hundred libraries, in each library in turn. More
# are in these two than in any others, so they are put first.
$(BUILD)/retrofx: private FIRST_LIBS := -Wl,--push-state,--no-as-needed -lc -lstdc++ -Wl,--pop-state
$(BUILD)/retrofx: $(BUILD)/src/cli/main.o $(ARCHIVE)
	$(LINK)

$(ARCHIVE): $(OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

# It is never unloaded, as OpenMP's threads and FFmpeg's log outlive any chain.
API_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter src/api/%,$(SOURCES)))
$(SHARED_LIBRARY): private OPENMP_LIBS :=
$(SHARED_LIBRARY): $(API_OBJECTS) $(ARCHIVE)
	$(LINK) -shared -Wl,-soname,$(SONAME),--version-script=src/api/exports.map,-z,nodelete \
		$(if $(SANITIZE),,-Wl,--no-undefined)

# The shader compiler is a program of its own, which launch.c takes in whole. Being static, it starts
# at once and anywhere. COMPILER_LDFLAGS= is for a system that has no static C library.
COMPILER_LDFLAGS ?= -static
$(BUILD)/generated/retrofx-glslang: $(COMPILER_SOURCE) $(COMPILER_SOURCE:.c=.h) | $(GENERATED)
	@echo "CC $<"
	@$(CC) $(SOURCE_FLAGS) -O2 $(COMPILER_LDFLAGS) -s -Wl,--gc-sections $< $(GLSLANG_LIBS) -lm -o $@

$(addprefix $(BUILD)/src/shader/source/launch,.o .traced.o): $(BUILD)/generated/retrofx-glslang

$(patsubst %.c,$(BUILD)/%.o,$(shell grep -rl RETROFX_VERSION src)): Makefile

# stb's JPEG writer shifts bits out of the top of an int, and counts on their being lost.
$(BUILD)/src/media/write/still_stb.o: private RUNTIME_FLAGS += -fwrapv -fno-sanitize=shift-base

$(BUILD)/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE)

# Given -include NAME, both compilers take NAME.gch instead. ccache must be told to allow that.
export CCACHE_SLOPPINESS ?= pch_defines,time_macros

$(BUILD)/%/precompiled.h.gch: src/simd/precompiled.h | $(GENERATED)
	@mkdir -p $(@D)
	@cp $< $(@D)
	@$(COMPILE) $(KERNEL_FLAGS) -DKERNEL_ISA=$* $(ISA_FLAGS_$*)

define KERNEL_RULE
$(BUILD)/%.$(1).o: %.c $(BUILD)/$(1)/precompiled.h.gch
	@mkdir -p $$(@D)
	@echo "CC $$< ($(1))"
	@$$(COMPILE) $(KERNEL_FLAGS) -DKERNEL_ISA=$(1) $(ISA_FLAGS_$(1)) \
		-include $(BUILD)/$(1)/precompiled.h
endef
$(foreach isa,$(ISAS),$(eval $(call KERNEL_RULE,$(isa))))

# Lists are made on every run, to notice a file that has gone, but replaced only when they differ.
REPLACE_IF_CHANGED = if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(BUILD)/generated/filter_list.inc: always
	@mkdir -p $(@D)
	@for name in $(subst -,_,$(FILTER_NAMES)); do \
		echo "LISTED_FILTER($$name)"; done >$@.new
	@$(REPLACE_IF_CHANGED)

$(BUILD)/generated/embedded_files.inc: always
	@mkdir -p $(@D)
	@for file in $(EMBEDDED_FILES); do echo "{\"$$file\", \"\""; \
		od -An -v -to1 $$file | sed 's/ /\\/g; s/.*/"&"/'; echo "},"; done >$@.new
	@$(REPLACE_IF_CHANGED)

# The samples of a plain Netpbm file, past its three header lines, as a C initialiser.
$(BUILD)/generated/textures/%.inc: data/textures/%
	@mkdir -p $(@D)
	@sed '1,3d; s/[0-9][0-9]*/&,/g' $< >$@

# Only FFmpeg is taken from its prefix, which may hold other versions of our other libraries too.
ifdef FFMPEG_PREFIX
$(BUILD)/src/base/late_library.o: private SOURCE_FLAGS += -DFOREIGN_FFMPEG
FFMPEG_LIBS := $(FFMPEG_LIBRARIES:%=$(FFMPEG_PREFIX)/lib/%.so) \
	-Wl,-rpath,$(abspath $(FFMPEG_PREFIX))/lib -Wl,--allow-shlib-undefined
$(GENERATED): | $(FFMPEG_LIBRARIES:%=$(BUILD)/generated/%)
$(FFMPEG_LIBRARIES:%=$(BUILD)/generated/%): $(BUILD)/generated/%:
	@test -d $(FFMPEG_PREFIX)/include/$* -a -e $(FFMPEG_PREFIX)/lib/$*.so || \
		{ echo "$(FFMPEG_PREFIX) lacks include/$* or lib/$*.so"; false; }
	@mkdir -p $(@D)
	@ln -sfn $(abspath $(FFMPEG_PREFIX))/include/$* $@
endif

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)

# ---- Dependencies

deps:
	@.ci/install-packages build test $(if $(SANITIZE),sanitize)
deps-lint:
	@.ci/install-packages lint
deps-bench:
	@.ci/install-packages build test bench

$(GENERATED) lint-format lint-scripts: | $(filter deps deps-%,$(MAKECMDGOALS))

# ---- Pictures and the manual

demo: retrofx
	./retrofx -i data/sample.png -chain crt,glow -o demo.png

gallery: retrofx
	data/gallery/render ./retrofx

$(BUILD)/filter-reference: $(BUILD)/src/tools/filter_reference.o $(ARCHIVE)
	$(LINK)

$(BUILD)/retrofx-filters.7: $(BUILD)/filter-reference
	$< >$@

man: $(BUILD)/retrofx-filters.7
	cp $< man/

MAN_PAGES := $(wildcard man/*.[1357])
installed_page = $(DESTDIR)$(PREFIX)/share/man/man$(subst .,,$(suffix $(1)))/$(notdir $(1))
COMPLETION = $(DESTDIR)$(PREFIX)/share/bash-completion/completions/retrofx

LIBDIR ?= $(PREFIX)/lib
LIBRARY_FILES = $(notdir $(SHARED_LIBRARY)) $(SONAME) libretrofx.so pkgconfig/retrofx.pc

install: $(BUILD)/retrofx $(SHARED_LIBRARY)
	install -D -m 755 $< "$(DESTDIR)$(PREFIX)/bin/retrofx"
	install -D -m 644 include/retrofx.h "$(DESTDIR)$(PREFIX)/include/retrofx.h"
	install -D -m 755 -t "$(DESTDIR)$(LIBDIR)" $(SHARED_LIBRARY)
	ln -sf $(notdir $(SHARED_LIBRARY)) "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libretrofx.so"
	sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' src/api/retrofx.pc.in | \
		install -D -m 644 /dev/stdin "$(DESTDIR)$(LIBDIR)/pkgconfig/retrofx.pc"
	install -D -m 644 data/completion.bash "$(COMPLETION)"
	$(foreach page,$(MAN_PAGES),install -D -m 644 $(page) "$(call installed_page,$(page))" &&) true

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/retrofx" "$(COMPLETION)" \
		"$(DESTDIR)$(PREFIX)/include/retrofx.h" $(LIBRARY_FILES:%="$(DESTDIR)$(LIBDIR)/%") \
		$(foreach page,$(MAN_PAGES),"$(call installed_page,$(page))")

.PHONY: dist
dist:
	git archive --prefix=retrofx-$(VERSION)/ --output=retrofx-$(VERSION).tar.gz HEAD

# ---- Tests

# Tests lie in the folder that mirrors their code: NAME_test.c for cmocka, NAME.bats for the command.
UNIT_TESTS := $(wildcard tests/*/*_test.c)
CLI_TESTS := $(filter-out tests/conformance/%,$(wildcard tests/*/*.bats))
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
TEST_ENV = RETROFX="$(abspath $(BUILD)/retrofx)" SANITIZE=$(SANITIZE) \
	OWN_FFMPEG="$(if $(FFMPEG_PREFIX),$(abspath $(FFMPEG_PREFIX))/bin/)ffmpeg"

$(BUILD)/tests/libsupport.a: $(TEST_SUPPORT)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/tests/%_test: $(BUILD)/tests/%_test.o $(BUILD)/tests/libsupport.a $(ARCHIVE)
	@$(LINK) -lcmocka

test: test-unit test-cli test-man
test-unit: $(patsubst %_test.c,unit-%,$(notdir $(UNIT_TESTS)))
test-cli: $(patsubst %.bats,cli-%,$(notdir $(CLI_TESTS)))

# One file at a time: `make unit-plan`, `make cli-batch`.
$(foreach test,$(UNIT_TESTS:.c=),$(eval unit-$(notdir $(test:_test=)): $(BUILD)/$(test)))
unit-%: always
	@test -n "$(filter %_test,$^)" || { echo "No test is named $*_test.c"; false; }
	@$(filter %_test,$^) >$(BUILD)/$@.log 2>&1; status=$$?; cat $(BUILD)/$@.log; exit $$status

cli-%: $(BUILD)/retrofx always
	@$(TEST_ENV) bats --print-output-on-failure $(filter %/$*.bats,$(CLI_TESTS)) \
		>$(BUILD)/$@.log 2>&1 </dev/null; status=$$?; cat $(BUILD)/$@.log; exit $$status

test-man: $(BUILD)/retrofx-filters.7
	@diff -u man/retrofx-filters.7 $< || { echo "To refresh it, run: make man"; false; }

hashes: $(BUILD)/retrofx
	$(TEST_ENV) tests/filters/print-hashes >$(BUILD)/hashes.txt
	cp $(BUILD)/hashes.txt tests/filters/

conformance: $(BUILD)/retrofx
	$(TEST_ENV) CORPUS="$(abspath $(CORPUS))" bats --print-output-on-failure tests/conformance

bench: deps-bench $(BUILD)/retrofx
	$(TEST_ENV) tests/bench/run $(BENCH)

include $(wildcard tests/*/rules.mk)

# ---- Linters

C_FILES = $(shell find include src filters tests -name '*.[ch]')
SHELL_FILES = $(shell grep -rlE '^.!/.*(bash|bats)|^. shellcheck shell=' .ci data tests)
TIDY_ISA := $(firstword $(ISAS))
# How far the analyser follows each function's paths. Its own default, 225000, takes half an hour.
TIDY_STEPS ?= 10000

lint: lint-format lint-scripts lint-layers $(patsubst %,$(BUILD)/%.tidy,$(filter %.c,$(C_FILES)))

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-layers: $(OBJECTS) $(API_OBJECTS) $(BUILD)/src/cli/main.o
	@.ci/check-layers $^
	@.ci/check-type-names $(filter-out tests/%,$(C_FILES))

lint-scripts:
	@shellcheck --external-sources --source-path=SCRIPTDIR $(SHELL_FILES)
	@$(if $(MAN_PAGES),mandoc -T lint -W warning $(MAN_PAGES))

$(BUILD)/%.c.tidy: %.c .clang-tidy | $(GENERATED)
	@mkdir -p $(@D)
	@echo "TIDY $<"
	@clang-tidy --quiet $< -- $(SOURCE_FLAGS) -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=$(TIDY_STEPS) \
		$(if $(filter $(KERNEL_SOURCES),$<),-DKERNEL_ISA=$(TIDY_ISA))
	@touch $@

format:
	@clang-format -i $(C_FILES)

clean:
	rm -rf build retrofx demo.png retrofx-*.tar.gz
