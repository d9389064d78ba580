#include "queue.h"

#include "base/message.h"
#include "base/output.h"
#include "base/system.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One missing line makes every later one wait. Past this much, they wait in a file. */
enum { MOST_BYTES_IN_MEMORY = 2 * 1024 * 1024 };

struct held_line {
    enum { NOT_YET, IN_MEMORY, IN_FILE } place;
    size_t len;
    union {
        char *text;
        off_t offset;
    };
};

static held_line *slot_of(const line_queue *queue, uint64_t index)
{
    return &queue->held[index % queue->capacity];
}

static void make_room(line_queue *queue, uint64_t index)
{
    if (index - queue->next_index < queue->capacity)
        return;
    size_t capacity = 2 * (size_t)(index - queue->next_index) + 2;
    held_line *larger = need(calloc(capacity, sizeof *larger));

    for (uint64_t i = queue->next_index; i < queue->next_index + queue->capacity; i++)
        larger[i % capacity] = *slot_of(queue, i);
    free(queue->held);
    queue->held = larger;
    queue->capacity = capacity;
}

/* Where no file can be written, the line stays in memory. */
static bool hold_in_file(line_queue *queue, held_line *slot, aw_str line)
{
    if (!queue->has_file)
        queue->has_file = (queue->file = try_temporary()) >= 0;
    if (!queue->has_file ||
        pwrite(queue->file, line.data, line.len, queue->file_len) != (ssize_t)line.len)
        return false;
    *slot = (held_line){IN_FILE, line.len, .offset = queue->file_len};
    queue->file_len += (off_t)line.len;
    queue->lines_in_file++;
    return true;
}

static void forget(line_queue *queue, held_line *slot)
{
    if (slot->place == IN_MEMORY) {
        queue->bytes_in_memory -= slot->len;
        free(slot->text);
    } else if (slot->place == IN_FILE && !--queue->lines_in_file) {
        queue->file_len = 0;
    }
    slot->place = NOT_YET;
}

static void hold(line_queue *queue, uint64_t index, aw_str line)
{
    make_room(queue, index);
    held_line *slot = slot_of(queue, index);

    forget(queue, slot);
    if (queue->bytes_in_memory + line.len > MOST_BYTES_IN_MEMORY && hold_in_file(queue, slot, line))
        return;
    *slot = (held_line){IN_MEMORY, line.len, .text = need(malloc(line.len + 1))};
    memcpy(slot->text, line.data, line.len);
    queue->bytes_in_memory += line.len;
}

static void print_from_file(const line_queue *queue, const held_line *slot)
{
    char *text = need(malloc(slot->len + 1));

    if (pread(queue->file, text, slot->len, slot->offset) != (ssize_t)slot->len)
        die("cannot read a temporary file back");
    print_bytes((aw_str){text, slot->len});
    free(text);
}

/* Moves past the next line, and prints it if it is there. */
static void release_next(line_queue *queue)
{
    held_line *slot = slot_of(queue, queue->next_index++);

    if (slot->place == IN_MEMORY)
        print_bytes((aw_str){slot->text, slot->len});
    else if (slot->place == IN_FILE)
        print_from_file(queue, slot);
    forget(queue, slot);
}

void print_in_order(line_queue *queue, uint64_t index, aw_str line)
{
    if (index > queue->next_index) {
        hold(queue, index, line);
        return;
    }
    print_bytes(line);
    queue->next_index += index == queue->next_index;
    while (queue->capacity && slot_of(queue, queue->next_index)->place != NOT_YET)
        release_next(queue);
}

void drain_queue(line_queue *queue)
{
    for (size_t i = 0; i < queue->capacity; i++)
        release_next(queue);
    if (queue->has_file)
        close(queue->file);
    free(queue->held);
}
