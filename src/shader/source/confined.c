#include "shader/source/confined.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CPU_SECONDS = 5, MEMORY_BYTES = 1 << 30, OUTPUT_BYTES = 32 << 20 };

typedef struct {
    bool finished, succeeded;
    size_t size;
    char bytes[OUTPUT_BYTES];
} Shared;

static rlim_t address_space_in_use(void)
{
    char pages[32] = "";
    FILE *status = fopen("/proc/self/statm", "re");
    if (!status || !fgets(pages, sizeof pages, status))
        return RLIM_INFINITY - MEMORY_BYTES;
    return strtoull(pages, NULL, 10) * sysconf(_SC_PAGESIZE);
}

static void limit(int resource, rlim_t most)
{
    setrlimit(resource, &(struct rlimit){most, most});
}

static _Noreturn void run_child(ConfinedWork *work, const void *task, Shared *shared)
{
    // Its dying words would be a second message.
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    limit(RLIMIT_CORE, 0);
    limit(RLIMIT_CPU, CPU_SECONDS);
    limit(RLIMIT_AS, address_space_in_use() + MEMORY_BYTES);
    FILE *output = fmemopen(shared->bytes, sizeof shared->bytes, "r+");
    if (output) {
        shared->succeeded = work(task, output);
        shared->size = ftell(output);
        shared->finished = fflush(output) == 0 && !ferror(output);
    }
    _exit(0);
}

static bool collect(Arena *arena, pid_t child, const Shared *shared, ConfinedResult *result,
                    Error *error)
{
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {
    }
    if (!shared->finished)
        return fail(error, STATUS_USAGE,
                    "the compiler gave up: the shader, or what its macros expand to, is too large "
                    "or too deeply nested");
    char *bytes = memcpy(arena_allocate(arena, shared->size + 1, 1), shared->bytes, shared->size);
    *result = (ConfinedResult){shared->succeeded, bytes, shared->size};
    return true;
}

bool run_confined(Arena *arena, ConfinedWork *work, const void *task, ConfinedResult *result,
                  Error *error)
{
    Shared *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    pid_t child = shared == MAP_FAILED ? -1 : fork();
    if (child == 0)
        run_child(work, task, shared);
    bool ran = child > 0
                   ? collect(arena, child, shared, result, error)
                   : fail(error, STATUS_FILE, "cannot start the compiler: %s", strerror(errno));
    if (shared != MAP_FAILED)
        munmap(shared, sizeof *shared);
    return ran;
}
