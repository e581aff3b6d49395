#include "link/mentions.h"

#include <stdlib.h>

#define SAMPLED_ROWS 1024U
#define SKETCHED_SYMBOLS 256U
#define SKETCH_WORDS 16U
#define LEAST_REPEATS 16U
#define LONGEST_ITEM 32U /* bytes, on average; the clauses of prose are longer */

struct token_bitmap {
    u64 bits[SKETCH_WORDS]; /* tokens, by a hash */
};

struct mention_sample {
    const struct link_task *task;
    u32 rows;
    struct key folded;
    struct token_bitmap names[SAMPLED_ROWS];
    u32 earlier[SAMPLED_ROWS]; /* the last row before with the same name, or NONE */
};

static struct excerpt sampled_value(const struct mention_sample *s, u32 field, u32 row)
{
    const ssjoin_input *input = s->task->source->inputs;
    return field_value(s->task->options, input, field, row * input->count / s->rows);
}

/* Lists differ in length. The parts of an address do too, a little, so commas must show more. */
static bool has_lists(const struct mention_sample *s, u32 field)
{
    const struct {
        const char *marks;
        double least_variance;
    } separators[] = {{";|*", 0.5}, {",", 4}};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        double sums[3] = {0}; /* of each power of the number of items */
        double bytes = 0;
        for (u32 row = 0; row < s->rows; row++) {
            struct excerpt value = sampled_value(s, field, row);
            double items = 0;
            for (u64 at = 0, in_item = false; at < value.length; at++) {
                bool is_mark = strchr(separators[i].marks, value.bytes[at]);
                items += !is_mark && !in_item;
                in_item = !is_mark;
            }
            sums[0] += items > 0;
            sums[1] += items;
            sums[2] += items * items;
            bytes += (double)value.length;
        }
        found |=
            bytes < LONGEST_ITEM * sums[1] && sums[0] * sums[2] - sums[1] * sums[1] >=
                                                  separators[i].least_variance * sums[0] * sums[0];
    }
    return found;
}

static struct token_bitmap sketch_of(struct mention_sample *s, u32 field, u32 row)
{
    struct token_bitmap sketch = {0};
    u8 symbols[SKETCHED_SYMBOLS + VALUE_TAIL];
    if (!value_fold(&s->folded, sampled_value(s, field, row), &s->task->monitor->error))
        return sketch;
    struct excerpt folded = {s->folded.bytes, s->folded.length};
    value_close(symbols, value_symbols(folded, symbols, SKETCHED_SYMBOLS));
    for (struct tokens t = tokens_of(symbols); next_token(&t);) {
        u64 hash = hash_token(&t);
        sketch.bits[hash / 64 % SKETCH_WORDS] |= (u64)1 << hash % 64;
    }
    return sketch;
}

/* Whether either has less than it shares with the other. An empty one is like any. */
static bool are_alike(const struct token_bitmap *x, const struct token_bitmap *y)
{
    u32 shared = 0;
    u32 own[2] = {0, 0};
    for (u32 i = 0; i < SKETCH_WORDS; i++) {
        shared += bit_count(x->bits[i] & y->bits[i]);
        own[0] += bit_count(x->bits[i]);
        own[1] += bit_count(y->bits[i]);
    }
    return 3 * shared >= own[0] + own[1] || !own[0] || !own[1];
}

/* Whether a quarter of the rows repeat a name, and a quarter of the names are like another. */
static bool names_recur(struct mention_sample *s, u32 field)
{
    u32 repeats = 0;
    u32 names = 0;
    u32 respelt = 0;
    for (u32 row = 0; row < s->rows; row++) {
        const struct token_bitmap *name = &s->names[row];
        s->names[row] = sketch_of(s, field, row);
        s->earlier[row] = NONE;
        if (s->folded.length == 0)
            continue;
        bool is_respelt = false;
        for (u32 other = 0; other < row; other++)
            if (memcmp(name, &s->names[other], sizeof *name) == 0)
                s->earlier[row] = other;
        for (u32 other = 0; other < row && s->earlier[row] == NONE && !is_respelt; other++)
            is_respelt = sampled_value(s, field, other).length && are_alike(name, &s->names[other]);
        repeats += s->earlier[row] != NONE;
        names += s->earlier[row] == NONE;
        respelt += is_respelt;
    }
    return repeats >= max64(s->rows / 4, LEAST_REPEATS) && 4 * respelt >= names;
}

/* Between most rows of one name. */
static bool differs(struct mention_sample *s, u32 field)
{
    int balance = 0;
    for (u32 row = 0; row < s->rows; row++) {
        if (s->earlier[row] == NONE)
            continue;
        struct token_bitmap both[2] = {sketch_of(s, field, row),
                                       sketch_of(s, field, s->earlier[row])};
        balance += are_alike(&both[0], &both[1]) ? -1 : 1;
    }
    return balance > 0;
}

u32 find_mention_lists(const struct link_task *task, const struct field_plan *plans, u32 name)
{
    const ssjoin_input *input = task->source->inputs;
    struct mention_sample *s = link_array(task, 1, sizeof *s);
    if (!s)
        return 0;
    s->task = task;
    s->rows = (u32)min64(input->count, SAMPLED_ROWS);
    u32 lists = 0;
    for (u32 field = 0; field < field_count(input); field++)
        if (field != name && plans[field].column != NONE && has_lists(s, field))
            lists |= 1U << plans[field].column;
    u32 differing = 0;
    for (u32 field = lists && names_recur(s, name) ? 0 : NONE; field < field_count(input); field++)
        if (plans[field].column != NONE && differs(s, field))
            differing |= 1U << plans[field].column;
    free(s->folded.bytes);
    store_release(task->store, s);
    return differing & ~lists ? 0 : differing;
}
