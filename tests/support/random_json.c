#include "support/random_json.h"

#define PICK(seed, list) aw_str_from((list)[draw(seed, AW_COUNT(list))])

static void put(aw_buf *text, aw_str part)
{
    aw_buf_append(test_heap(), text, part);
}

static void put_space(uint64_t *seed, aw_buf *text)
{
    static const char *const spaces[] = {"", "", "", "", " ", "\n", "\r\n\t "};

    put(text, PICK(seed, spaces));
}

static void put_characters(uint64_t *seed, aw_buf *text)
{
    static const char *const parts[] = {
        "a",
        "word ",
        "\\n",
        "\\\"",
        "\\\\",
        "\\/",
        "é",
        "日本",
        "😀",
        "\\ud83d\\ude00",
        "u",
        "0123456789abcdefg",
        "{[,",
        "\\u00e9",
        "\\u0000",
        "\\uFFFF",
        "\\u0434\\u0430 ",
        "\\uD7FF \\uE000",
    };

    for (uint32_t count = draw(seed, 7); count > 0; count--)
        put(text, PICK(seed, parts));
}

static void put_container(uint64_t *seed, aw_buf *text, int depth, bool object)
{
    uint32_t count = draw(seed, 5);

    put(text, object ? AW_STR("{") : AW_STR("["));
    for (uint32_t i = 0; i < count; i++) {
        put(text, i ? AW_STR(",") : AW_STR(""));
        if (object) {
            put_space(seed, text);
            aw_buf_printf(test_heap(), text, "\"%u", i);
            put_characters(seed, text);
            put(text, AW_STR("\""));
            put_space(seed, text);
            put(text, AW_STR(":"));
        }
        append_random_json(seed, text, depth - 1);
    }
    put_space(seed, text);
    put(text, object ? AW_STR("}") : AW_STR("]"));
}

void append_random_json(uint64_t *seed, aw_buf *text, int depth)
{
    static const char *const scalars[] = {
        "null",
        "true",
        "false",
        "0",
        "-0",
        "7",
        "-12",
        "0.5",
        "-10.250",
        "1e3",
        "2.5E-7",
        "0.0e+1",
        "100",
        "9007199254740993",
        "123456789012.345678901234567890",
    };
    uint32_t kind = draw(seed, depth > 0 ? 5 : 2);

    put_space(seed, text);
    if (kind == 0) {
        put(text, PICK(seed, scalars));
    } else if (kind == 1) {
        put(text, AW_STR("\""));
        put_characters(seed, text);
        put(text, AW_STR("\""));
    } else {
        put_container(seed, text, depth, kind > 2);
    }
    put_space(seed, text);
}

void damage_text(uint64_t *seed, aw_buf *text)
{
    static const char bytes[] = "{}[]\",:\\u.-+e019tn \n\x01\x80\xC3\xED\xFF";
    char byte = bytes[draw(seed, sizeof bytes - 1)];
    uint32_t how = draw(seed, 7);

    if (!text->len)
        return;
    size_t at = draw(seed, text->len);
    if (how < 2) {
        text->data[at] = byte;
    } else if (how < 4) {
        aw_buf_push(test_heap(), text, byte);
        memmove(text->data + at + 1, text->data + at, text->len - at - 1);
        text->data[at] = byte;
    } else if (how < 6) {
        memmove(text->data + at, text->data + at + 1, --text->len - at);
    } else {
        text->len = at;
    }
}
