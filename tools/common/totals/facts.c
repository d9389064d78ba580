#include "facts.h"

#include "base/message.h"

#include <stdlib.h>
#include <string.h>

static void add_count(uint64_t *sum, uint64_t more)
{
    *sum = more < INT64_MAX - *sum ? *sum + more : INT64_MAX;
}

void add_spending(spending *sum, const spending *more)
{
    for (size_t i = 0; i < TOKEN_KINDS; i++)
        add_count(&sum->tokens[i], more->tokens[i]);
    add_count(&sum->cost, more->cost);
}

static aw_str copy_of(aw_str text)
{
    return text.len ? (aw_str){memcpy(need(malloc(text.len)), text.data, text.len), text.len}
                    : (aw_str){0};
}

uint32_t number_label(label_table *table, label text)
{
    size_t count = table->numbers.count;
    size_t number =
        number_key(&table->numbers, key_with_text(key_with_text(0, text.name), text.name_space));

    if (number == count) {
        table->items = with_room(table->items, &table->capacity, count + 1, sizeof text);
        table->items[number] = (label){copy_of(text.name), copy_of(text.name_space)};
    }
    return (uint32_t)number;
}

static int compare_texts(aw_str a, aw_str b)
{
    size_t shared = a.len < b.len ? a.len : b.len;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;

    return order ? order : (a.len > b.len) - (a.len < b.len);
}

int compare_labels(label a, label b)
{
    int order = compare_texts(a.name_space, b.name_space);

    return order ? order : compare_texts(a.name, b.name);
}

void free_label_table(label_table *table)
{
    for (size_t i = 0; i < table->numbers.count; i++) {
        free((char *)table->items[i].name.data);
        free((char *)table->items[i].name_space.data);
    }
    free(table->items);
    free_key_table(&table->numbers);
}

fact *add_fact(fact_list *list, fact item)
{
    list->items = with_room(list->items, &list->capacity, list->count + 1, sizeof item);
    list->items[list->count] = item;
    return &list->items[list->count++];
}

void free_fact_list(fact_list *list)
{
    free(list->items);
    free_label_table(&list->labels);
}

static void pack_size(buffer *to, size_t size)
{
    buffer_add(to, (aw_str){(const char *)&size, sizeof size});
}

static void pack_text(buffer *to, aw_str text)
{
    pack_size(to, text.len);
    buffer_add(to, text);
}

void pack_facts(const fact_list *list, buffer *to)
{
    pack_size(to, list->labels.numbers.count);
    for (size_t i = 0; i < list->labels.numbers.count; i++) {
        pack_text(to, list->labels.items[i].name);
        pack_text(to, list->labels.items[i].name_space);
    }
    pack_text(to, (aw_str){(const char *)list->items, list->count * sizeof *list->items});
}

static aw_str unpack(aw_str *packed, size_t len)
{
    aw_str bytes = {packed->data, len};

    *packed = (aw_str){packed->data + len, packed->len - len};
    return bytes;
}

static size_t unpack_size(aw_str *packed)
{
    size_t size;

    memcpy(&size, unpack(packed, sizeof size).data, sizeof size);
    return size;
}

static aw_str unpack_text(aw_str *packed)
{
    return unpack(packed, unpack_size(packed));
}

void unpack_facts(aw_str *packed, label_table *labels, void (*take)(void *context, fact item),
                  void *context)
{
    size_t label_count = unpack_size(packed);
    uint32_t *numbers = need(calloc(label_count + 1, sizeof *numbers));

    for (size_t i = 0; i < label_count; i++) {
        aw_str name = unpack_text(packed);
        numbers[i] = number_label(labels, (label){name, unpack_text(packed)});
    }
    for (aw_str facts = unpack_text(packed); facts.len;) {
        fact item;

        memcpy(&item, unpack(&facts, sizeof item).data, sizeof item);
        item.label = numbers[item.label];
        item.file = numbers[item.file];
        take(context, item);
    }
    free(numbers);
}
