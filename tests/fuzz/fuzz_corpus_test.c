// Gives each fuzzer's target the files in tests/fuzz/corpus: its seeds, and all that it has found.
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/scalar.h"
#include "base/source_file.h"
#include "fuzz/targets.h"
#include "support/unit.h"

// A file's folder names its target.
#define TARGET_ROW(name) {"/corpus/" #name "/", fuzz_##name},
static const struct {
    const char *folder;
    FuzzTarget *run;
} targets[] = {FUZZ_TARGETS(TARGET_ROW)};

static void target_takes_file(void **state)
{
    const char *path = *state;
    int index = 0;
    while (!strstr(path, targets[index].folder))
        expect(++index < COUNT_OF(targets), "%s has no target", path);
    Arena arena = {0};
    FileContent file;
    Error error;
    expect(source_read(&(SourceFiles){.arena = &arena}, path, &file, &error), "%s", error.message);
    targets[index].run((const uint8_t *)file.bytes, file.size);
    arena_release(&arena);
}

int main(void)
{
    glob_t found;
    if (glob("tests/fuzz/corpus/*/*", 0, NULL, &found) != 0)
        return EXIT_FAILURE;
    // In full, as the targets work in a folder of their own.
    struct CMUnitTest *tests = allocate(found.gl_pathc, sizeof *tests);
    for (size_t i = 0; i < found.gl_pathc; i++)
        tests[i] = (struct CMUnitTest){found.gl_pathv[i], target_takes_file,
                                       .initial_state = realpath(found.gl_pathv[i], NULL)};
    int failures = _cmocka_run_group_tests("fuzz_corpus", tests, found.gl_pathc, NULL, NULL);
    for (size_t i = 0; i < found.gl_pathc; i++)
        free(tests[i].initial_state);
    free(tests);
    globfree(&found);
    return failures;
}
