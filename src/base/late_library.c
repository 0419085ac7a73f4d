#include "base/late_library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

// An FFmpeg from elsewhere brings its own releases of the codecs that the system's libheif uses,
// whose symbols must not stand in for those. The sanitizers cannot work with such binding.
#if defined(FOREIGN_FFMPEG) && !defined(SANITIZED)
enum { BINDING = RTLD_LAZY | RTLD_DEEPBIND };
#else
enum { BINDING = RTLD_LAZY };
#endif

static bool look_up(const LateLibrary *library)
{
    void *handle = dlopen(library->file, BINDING);
    void **function = library->functions;
    for (const char *name = library->names; handle && *name; name += strlen(name) + 1)
        if (!(*function++ = dlsym(handle, name)))
            return false;
    return handle;
}

bool late_library_load(LateLibrary *library, Error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const bool loaded = library->loaded = library->loaded || look_up(library);
    pthread_mutex_unlock(&lock);
    if (loaded)
        return true;
    // The loader sets no errno.
    const char *cause = dlerror();
    return cause && (strstr(cause, " map ") || strstr(cause, "allocate"))
               ? fail_for_lack_of_memory(error)
               : fail(error, STATUS_FILE, "needs a library that cannot be loaded (%s)", cause);
}
