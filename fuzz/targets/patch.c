/* An array of a document and a JSON Patch. A patch is all or nothing, equals its operations one by
 * one, never changes what others hold, and leaves a document that knows its own size and depth. */
#include "fuzz.h"

#include "json/patch.h"
#include "json/tape.h"

static aw_str printed(const aw_node *node)
{
    aw_buf *text = scratch();

    aw_node_print(test_heap(), node, text);
    return aw_buf_view(text);
}

static size_t depth_of(aw_token *value)
{
    size_t depth = 0;
    size_t deepest = 0;

    for (const aw_token *token = value; token < aw_tape_after(value); token++) {
        depth += aw_token_opens(token);
        deepest = depth > deepest ? depth : deepest;
        depth -= token->kind == AW_TOKEN_ARRAY_END || token->kind == AW_TOKEN_OBJECT_END;
    }
    return deepest;
}

static void check_text(aw_nodes *nodes, aw_node *node, aw_str text, bool is_plain)
{
    aw_tokenizer tape;

    aw_tokenizer_init(&tape, test_heap(), SIZE_MAX);
    require(aw_tokenize_all(&tape, text));
    if (is_plain)
        require(node->size == text.len && node->depth == depth_of(tape.tokens));
    aw_node *again = aw_node_from(nodes, tape.tokens);
    require(aw_node_equal(nodes, node, again));
    aw_node_release(nodes->heap, again);
    aw_tokenizer_free(&tape);
}

/* Stops at the first that fails. */
static aw_status apply_singly(aw_nodes *nodes, aw_node **document, aw_token *patch,
                              const aw_patch_rules *rules)
{
    aw_status status = aw_tape_is(patch, AW_TOKEN_ARRAY) ? AW_OK : AW_ERR_INVALID;
    aw_buf *text = scratch();
    aw_tokenizer tape;

    aw_tokenizer_init(&tape, test_heap(), SIZE_MAX);
    for (aw_token *operation = aw_tape_first_item(patch); operation && status == AW_OK;
         operation = aw_tape_next_item(operation)) {
        aw_buf_set(test_heap(), text, AW_STR("["));
        aw_buf_append(test_heap(), text, aw_tape_json(operation));
        aw_buf_push(test_heap(), text, ']');
        aw_tokenizer_reset(&tape);
        require(aw_tokenize_all(&tape, aw_buf_view(text)));
        status = aw_patch_apply(nodes, document, tape.tokens, rules, NULL);
    }
    aw_tokenizer_free(&tape);
    return status;
}

static void check_patch(aw_token *value, aw_token *patch, bool is_plain, uint64_t *dice)
{
    aw_patch_rules rules = {.max_size = draw(dice, 8) ? 20000 : draw(dice, 200)};
    aw_heap heap;
    aw_nodes nodes;

    rules.max_depth = draw(dice, 8) ? AW_DEFAULT_MAX_DEPTH : 1 + draw(dice, 5);
    rules.skips_unknown_operations = draw(dice, 2);
    aw_heap_init(&heap, NULL);
    aw_nodes_init(&nodes, &heap);
    aw_node *held = aw_node_from(&nodes, value);
    aw_node *whole = aw_node_hold(held);
    aw_node *singly = aw_node_from(&nodes, value);
    aw_str before = printed(held);

    aw_status status = aw_patch_apply(&nodes, &whole, patch, &rules, NULL);
    aw_str after = printed(whole);
    require(apply_singly(&nodes, &singly, patch, &rules) == status);
    if (is_plain) {
        require_same("others keep what they hold", before, printed(held));
        require_same("a patch is all or nothing", status ? before : printed(singly), after);
    }
    require(aw_node_equal(&nodes, whole, status ? held : singly));
    check_text(&nodes, whole, after, is_plain);

    aw_node_release(&heap, held);
    aw_node_release(&heap, whole);
    aw_node_release(&heap, singly);
    aw_nodes_free(&nodes);
    require(heap.used == 0);
}

void fuzz_one(aw_str input, uint64_t *dice)
{
    aw_str text = expand(input);
    aw_tokenizer tape;

    aw_tokenizer_init(&tape, test_heap(), AW_DEFAULT_MAX_DEPTH);
    aw_token *value =
        text.len && aw_tokenize_all(&tape, text) ? aw_tape_first_item(tape.tokens) : NULL;
    /* Looking inside an object settles such keys, which changes its text but not its value. */
    unsigned odd = AW_TOKEN_REPEATED | AW_TOKEN_ESCAPED;
    /* A conversation repairs invalid UTF-8 before any patch sees it. */
    if (value && !(tape.seen_flags & AW_TOKEN_BAD_UTF8))
        check_patch(value, aw_tape_next_item(value), !(tape.seen_flags & odd), dice);
    aw_tokenizer_free(&tape);
}
