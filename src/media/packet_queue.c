#include "media/packet_queue.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/scratch.h"

enum { MOST_BYTES_IN_MEMORY = 4 << 20, PACKET_OVERHEAD = 512 };

typedef struct QueuedPacket {
    struct QueuedPacket *next;
    AVPacket *packet;
    size_t bytes;
} QueuedPacket;

// In the file, the packet's bytes follow this, and then each piece of side data follows its own.
typedef struct {
    int64_t pts, dts, duration, pos;
    int size, stream_index, flags, side_data_count;
} StoredPacket;

typedef struct {
    size_t type, size;
} StoredSideData;

// NULL if memory ran out.
static AVPacket *add_blank(PacketQueue *queue, int size)
{
    AVPacket *packet = av_packet_alloc();
    if (!packet)
        return NULL;
    QueuedPacket *entry = allocate(1, sizeof *entry);
    *entry = (QueuedPacket){.packet = packet, .bytes = (size_t)size + PACKET_OVERHEAD};
    *(queue->oldest ? &queue->newest->next : &queue->oldest) = entry;
    queue->newest = entry;
    queue->bytes_in_memory += entry->bytes;
    return packet;
}

static void free_oldest(PacketQueue *queue)
{
    QueuedPacket *entry = queue->oldest;
    queue->oldest = entry->next;
    queue->bytes_in_memory -= entry->bytes;
    av_packet_free(&entry->packet);
    deallocate(entry);
}

// ---- On disk

static bool open_file(PacketQueue *queue)
{
    const int descriptor = scratch_file_open();
    if (descriptor >= 0 && !(queue->file = fdopen(descriptor, "w+")))
        close(descriptor);
    return queue->file;
}

static bool put(PacketQueue *queue, const void *bytes, size_t size)
{
    queue->write_at += (off_t)size;
    return !size || fwrite(bytes, size, 1, queue->file) == 1;
}

static bool get(PacketQueue *queue, void *bytes, size_t size)
{
    queue->read_at += (off_t)size;
    return bytes && (!size || fread(bytes, size, 1, queue->file) == 1);
}

static bool store(PacketQueue *queue, const AVPacket *packet)
{
    const StoredPacket head = {
        packet->pts,  packet->dts,          packet->duration, packet->pos,
        packet->size, packet->stream_index, packet->flags,    packet->side_data_elems};
    bool ok = (queue->file || open_file(queue)) &&
              fseeko(queue->file, queue->write_at, SEEK_SET) == 0 &&
              put(queue, &head, sizeof head) && put(queue, packet->data, packet->size);
    for (int i = 0; ok && i < packet->side_data_elems; i++) {
        const StoredSideData side = {packet->side_data[i].type, packet->side_data[i].size};
        ok = put(queue, &side, sizeof side) && put(queue, packet->side_data[i].data, side.size);
    }
    return ok;
}

static bool load(PacketQueue *queue)
{
    StoredPacket head;
    if (fseeko(queue->file, queue->read_at, SEEK_SET) != 0 || !get(queue, &head, sizeof head))
        return false;
    AVPacket *packet = add_blank(queue, head.size);
    if (!packet || av_new_packet(packet, head.size) < 0)
        return false;
    packet->pts = head.pts;
    packet->dts = head.dts;
    packet->duration = head.duration;
    packet->pos = head.pos;
    packet->stream_index = head.stream_index;
    packet->flags = head.flags;
    bool ok = get(queue, packet->data, head.size);
    for (int i = 0; ok && i < head.side_data_count; i++) {
        StoredSideData side;
        ok = get(queue, &side, sizeof side) &&
             get(queue, av_packet_new_side_data(packet, side.type, side.size), side.size);
    }
    if (queue->read_at == queue->write_at)
        queue->read_at = queue->write_at = 0;
    return ok;
}

static bool fail_on_disk(Error *error)
{
    if (errno == ENOMEM)
        return fail_for_lack_of_memory(error);
    return fail(error, STATUS_FILE, "sound or subtitles cannot wait in %s: %s", scratch_folder(),
                strerror(errno));
}

// ---- The queue

bool packet_queue_add(PacketQueue *queue, AVPacket *packet, Error *error)
{
    if (queue->write_at > 0 || queue->bytes_in_memory > MOST_BYTES_IN_MEMORY)
        return store(queue, packet) || fail_on_disk(error);
    AVPacket *kept = add_blank(queue, packet->size);
    if (!kept)
        return fail_for_lack_of_memory(error);
    av_packet_move_ref(kept, packet);
    return true;
}

AVPacket *packet_queue_oldest(const PacketQueue *queue)
{
    return queue->oldest ? queue->oldest->packet : NULL;
}

bool packet_queue_drop_oldest(PacketQueue *queue, Error *error)
{
    free_oldest(queue);
    return queue->oldest || queue->write_at == 0 || load(queue) || fail_on_disk(error);
}

void packet_queue_release(PacketQueue *queue)
{
    while (queue->oldest)
        free_oldest(queue);
    if (queue->file)
        fclose(queue->file);
    *queue = (PacketQueue){0};
}
