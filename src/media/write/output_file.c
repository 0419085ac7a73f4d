#include "media/write/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libavutil/avstring.h>
#include <limits.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/scalar.h"
#include "base/scratch.h"
#include "base/stage_clock.h"
#include "media/av_util.h"
#include "media/stamp.h"

enum { MAX_LINKS = 40, LARGE_FILE_BYTES = 256 << 10, BYTES_TO_SEND = 8 << 20 };

static bool cannot_write(int cause, Error *error)
{
    return fail(error, STATUS_FILE, "cannot write: %s", strerror(cause));
}

// Such as /dev/stdout leads to. Whatever is behind it, someone else has opened it.
static bool names_a_descriptor(const char *path)
{
    return av_strstart(path, "/dev/fd/", NULL) || av_strstart(path, "/proc/self/fd/", NULL);
}

// Unlike realpath, this follows a link to a file that does not exist yet.
static char *follow_links(const char *path)
{
    char *current = format_text("%s", path);
    for (int i = 0; i < MAX_LINKS && !names_a_descriptor(current); i++) {
        char link[PATH_MAX];
        ssize_t length = readlink(current, link, sizeof link);
        if (length <= 0)
            break;
        const char *slash = strrchr(current, '/');
        int folder_length = slash && link[0] != '/' ? slash + 1 - current : 0;
        char *next = format_text("%.*s%.*s", folder_length, current, (int)length, link);
        deallocate(current);
        current = next;
    }
    return current;
}

static bool adopt(OutputFile *output, int descriptor, const char *mode, Error *error)
{
    output->stream = descriptor < 0 ? NULL : fdopen(descriptor, mode);
    if (output->stream)
        return true;
    int cause = errno;
    if (descriptor >= 0)
        close(descriptor);
    return cannot_write(cause, error);
}

static bool open_in_place(OutputFile *output, int descriptor, Error *error)
{
    if (!adopt(output, descriptor, "w", error))
        return false;
    fcntl(descriptor, F_SETPIPE_SZ, PIPE_BYTES);
    return !isatty(descriptor) ||
           fail(error, STATUS_USAGE, "is a terminal; send the output to a file or a pipe");
}

// With an access list, a mode's group bits are only a mask, so the mode alone may let others in.
// And a file that had no list must not gain its folder's default one. Returns 0 or an errno.
static int copy_access(const char *from, const struct stat *status, int to)
{
    // Only root may give a file away, and not every file system has modes.
    if (fchown(to, status->st_uid, status->st_gid) != 0)
        (void)!fchown(to, (uid_t)-1, status->st_gid);
    fchmod(to, status->st_mode & ACCESSPERMS);
    static const char *const lists[] = {"system.posix_acl_access", "system.nfs4_acl"};
    char *list = allocate(XATTR_SIZE_MAX, 1);
    int cause = 0;
    for (int i = 0; i < COUNT_OF(lists); i++) {
        ssize_t size = getxattr(from, lists[i], list, XATTR_SIZE_MAX);
        if (size <= 0)
            fremovexattr(to, lists[i]);
        else if (fsetxattr(to, lists[i], list, size, 0) != 0)
            cause = errno;
    }
    deallocate(list);
    return cause;
}

static bool open_target(OutputFile *output, const char *target, Error *error)
{
    struct stat earlier;
    bool exists = stat(target, &earlier) == 0;
    if (!exists && errno != ENOENT)
        return cannot_write(errno, error);
    if (names_a_descriptor(target) || (exists && !S_ISREG(earlier.st_mode)))
        return open_in_place(output, open(target, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC),
                             error);
    // Renaming would replace even a file that its owner has protected.
    if (exists && access(target, W_OK) != 0)
        return cannot_write(errno, error);

    int descriptor;
    output->temp = temp_file_create(target, &descriptor, error);
    if (!output->temp)
        return false;
    if (!adopt(output, descriptor, "w+", error))
        return false;
    output->is_replacement = true;
    int cause = exists ? copy_access(target, &earlier, descriptor) : 0;
    return !cause || fail(error, STATUS_FILE, "cannot keep its access list: %s", strerror(cause));
}

bool output_open(OutputFile *output, const Destination *destination, const char *path, Error *error)
{
    IN_STAGE(STAGE_WRITING);
    output->destination = destination;
    if (strcmp(path, "-") == 0)
        return open_in_place(output, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), error);
    char *target = follow_links(path);
    bool ok = open_target(output, target, error);
    deallocate(target);
    return ok;
}

bool output_open_spool(OutputFile *spool, const OutputFile *beside, Error *error)
{
    char *neighbour = beside->temp ? format_text("%s", temp_file_target(beside->temp))
                                   : format_text("%s/", scratch_folder());
    int descriptor;
    TempFile *temp = temp_file_create(neighbour, &descriptor, error);
    bool ok = temp && adopt(spool, descriptor, "w+", error);
    if (!ok)
        error_prefix(error, "frames wait at %s", neighbour);
    temp_file_release(temp);
    deallocate(neighbour);
    return ok;
}

void output_write(OutputFile *output, const void *bytes, size_t count)
{
    IN_STAGE(STAGE_WRITING);
    if (!output->failure && count > 0 && fwrite(bytes, count, 1, output->stream) != 1)
        output->failure = errno;
    // The disk keeps up with a long file, which would otherwise all be waited for at its end.
    output->unsent_bytes += count;
    if (output->is_replacement && output->unsent_bytes >= BYTES_TO_SEND) {
        const int descriptor = fileno(output->stream);
        // The last pages may be written to again.
        const off_t settled = lseek(descriptor, 0, SEEK_CUR) / BYTES_TO_SEND * BYTES_TO_SEND;
        if (settled > 0)
            sync_file_range(descriptor, 0, settled, SYNC_FILE_RANGE_WRITE);
        output->unsent_bytes = 0;
    }
}

bool output_flush(OutputFile *output, Error *error)
{
    IN_STAGE(STAGE_WRITING);
    if (!output->failure && fflush(output->stream) != 0)
        output->failure = errno;
    return !output->failure || cannot_write(output->failure, error);
}

static void seal(OutputFile *output)
{
    const Destination *destination = output->destination;
    const WriteOptions *options = &destination->options;
    int descriptor = fileno(output->stream);
    if (digest_is_known(options->stamp))
        output->failure = stamp_write(descriptor, destination->settings.format->name,
                                      options->stamp, options->part);
    // The disk begins now, so that the delivery has little to wait for. Small files go quicker
    // together.
    if (lseek(descriptor, 0, SEEK_END) >= LARGE_FILE_BYTES)
        sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}

bool output_close(OutputFile *output, Error *error)
{
    IN_STAGE(STAGE_WRITING);
    if (output->is_replacement && output_flush(output, error))
        seal(output);
    if (fclose(output->stream) != 0 && !output->failure)
        output->failure = errno;
    output->stream = NULL;
    return !output->failure || cannot_write(output->failure, error);
}

bool output_commit(OutputFile *output, Error *error)
{
    if (!output_close(output, error))
        return false;
    if (output->temp)
        delivery_add(output->destination->options.delivery, output->temp);
    output->temp = NULL;
    return true;
}

void output_release(OutputFile *output)
{
    if (output->stream)
        fclose(output->stream);
    temp_file_release(output->temp);
    *output = (OutputFile){0};
}
