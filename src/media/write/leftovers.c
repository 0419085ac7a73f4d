#include "media/write/leftovers.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "media/delivery.h"

// An owner is the prefix, its host and a number of its own.
#define PREFIX ".retrofx-"
enum { HOST_LENGTH = sizeof PREFIX - 1 + 8, OWNER_LENGTH = HOST_LENGTH + 16 };

// Some mounts keep each machine's locks to itself, so another host's files must also lie this long
// untouched.
enum { FOREIGN_SECONDS = 24 * 60 * 60 };

static void name_owner(char name[OWNER_LENGTH + 1])
{
    struct utsname system = {0};
    uname(&system);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(name, OWNER_LENGTH + 1, PREFIX "%08x%08x%08x",
             libdeflate_crc32(0, system.nodename, strlen(system.nodename)), (unsigned)getpid(),
             libdeflate_crc32(0, &now, sizeof now));
}

int owner_lock_create(char *path)
{
    char *name = strchr(path, '\0');
    name_owner(name);
    snprintf(name + OWNER_LENGTH, OWNER_NAME_ROOM - OWNER_LENGTH, ".lock");
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return -errno;
    // Until it is locked, another run may be clearing it away. Where there are no locks, none will.
    struct stat status;
    if ((flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
        stat(path, &status) == 0)
        return descriptor;
    close(descriptor);
    unlink(path);
    return -EEXIST;
}

void name_temporary_file(char *path, const char *lock_path, unsigned serial)
{
    char owner[OWNER_LENGTH + 1];
    if (!lock_path)
        name_owner(owner);
    snprintf(strchr(path, '\0'), OWNER_NAME_ROOM, "%.*s.%u.%s", OWNER_LENGTH,
             lock_path ? basename(lock_path) : owner, serial, lock_path ? "tmp" : "new");
}

static bool is_owned(const char *name)
{
    if (strncmp(name, PREFIX, sizeof PREFIX - 1) != 0 ||
        strspn(name + sizeof PREFIX - 1, "0123456789abcdef") != OWNER_LENGTH - (sizeof PREFIX - 1))
        return false;
    const char *rest = name + OWNER_LENGTH;
    const char *kind = *rest == '.' ? rest + 1 + strspn(rest + 1, "0123456789") : "";
    return strcmp(rest, ".lock") == 0 || strcmp(kind, ".tmp") == 0 || strcmp(kind, ".new") == 0;
}

static bool is_fresh(int folder, const char *name)
{
    struct stat status;
    return fstatat(folder, name, &status, 0) == 0 && time(NULL) - status.st_mtime < FOREIGN_SECONDS;
}

// A lock is removed after its owner's files, so those that have none are left over too.
static void clear_if_left(int folder, const char *name, const char *own_name)
{
    char lock[OWNER_NAME_ROOM];
    snprintf(lock, sizeof lock, "%.*s.lock", OWNER_LENGTH, name);
    const bool was_never_locked = strcmp(strrchr(name, '.'), ".new") == 0;
    if ((was_never_locked || strncmp(name, own_name, HOST_LENGTH) != 0) &&
        (is_fresh(folder, lock) || is_fresh(folder, name)))
        return;
    int descriptor = openat(folder, lock, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0 ? errno == ENOENT : flock(descriptor, LOCK_SH | LOCK_NB) == 0)
        unlinkat(folder, name, 0);
    if (descriptor >= 0)
        close(descriptor);
}

void clear_leftovers(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    char own_name[OWNER_LENGTH + 1];
    name_owner(own_name);
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (is_owned(entry->d_name))
            clear_if_left(dirfd(listing), entry->d_name, own_name);
    closedir(listing);
}
