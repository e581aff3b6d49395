#include "answer/greedy.h"

#include <stdlib.h>

#include "base/heap.h"

#define STEPS_PER_POLL (1U << 18)

void greedy_start(struct greedy *greedy, struct answer *answer)
{
    u32 records = answer->source->records;
    *greedy = (struct greedy){.answer = answer};
    greedy->taken = answer_array(answer, records, 1);
    greedy->next_copy = answer_array(answer, records, sizeof(u32));
    greedy->chosen =
        answer_array(answer, left_records(answer->source), row_bytes(answer->output->format));
}

void greedy_free(struct greedy *greedy)
{
    free(greedy->waiting);
}

void greedy_link_copies(struct greedy *greedy, const struct host_set_table *set_table)
{
    for (u32 set = 0; set < set_table->count; set++)
        for (u32 i = set_table->starts[set] + 1; i < set_table->starts[set + 1]; i++)
            greedy->next_copy[set_table->records[i - 1]] = set_table->records[i];
}

/* The first free copy after `record`, or 0. */
static u32 next_free(struct greedy *greedy, u32 record)
{
    u32 found = greedy->next_copy[record];
    while (found && greedy->taken[found])
        found = greedy->next_copy[found];
    while (record != found && greedy->next_copy[record] != found) {
        u32 next = greedy->next_copy[record];
        greedy->next_copy[record] = found;
        record = next;
    }
    return found;
}

static bool is_before(const void *x, const void *y, const void *context)
{
    const struct greedy *greedy = context;
    return row_before(BY_SCORE, greedy->answer->output->format, x, y);
}

static struct heap_order waiting_order(const struct greedy *greedy)
{
    return (struct heap_order){row_bytes(greedy->answer->output->format), is_before, greedy};
}

static void put_off(struct greedy *greedy, struct row *row)
{
    struct heap_order order = waiting_order(greedy);
    /* A score is the same either way round. */
    if (row->left > row->right)
        *row = (struct row){row->right, row->left, row->overlap, row->left_size, row->right_size};
    if (array_reserve(&greedy->waiting, &greedy->capacity, greedy->count + 1, order.size))
        heap_push(order, greedy->waiting, greedy->count++, row);
    else
        error_no_memory(&greedy->answer->monitor->error);
}

/* May overwrite the row. */
static void consider(struct greedy *greedy, struct row *row)
{
    struct row_format format = greedy->answer->output->format;
    u8 *taken = greedy->taken;
    if (!taken[row->left] && !taken[row->right]) {
        taken[row->left] = taken[row->right] = true;
        memcpy(greedy->chosen + (size_t)row->left * format.limbs, row, row_bytes(format));
    }
    if (taken[row->left]) {
        row->left = next_free(greedy, row->left);
        if (row->left == 0)
            return;
    }
    while (row->right && (taken[row->right] || row->right == row->left))
        row->right = next_free(greedy, row->right);
    if (row->right)
        put_off(greedy, row);
}

/* Lets the user cancel a long loop. */
static bool goes_on(struct greedy *greedy)
{
    struct monitor *monitor = greedy->answer->monitor;
    return ++greedy->steps % STEPS_PER_POLL
               ? monitor_ok(monitor)
               : monitor_advance(monitor, phase_names[PHASE_ANSWER], 0);
}

/* Considers the waiting matches that come before `row`, or all if it is NULL. */
static void catch_up(struct greedy *greedy, const struct row *row)
{
    while (greedy->count && (!row || is_before(greedy->waiting, row, greedy)) && goes_on(greedy)) {
        struct row_format format = greedy->answer->output->format;
        struct row first[MAX_LIMBS + SSJOIN_MAX_REQUIREMENTS];
        memcpy(first, greedy->waiting, row_bytes(format));
        greedy->count--;
        heap_replace_first(waiting_order(greedy), greedy->waiting, greedy->count,
                           &greedy->waiting[greedy->count * format.limbs]);
        consider(greedy, first);
    }
}

static void choose(void *context, struct row *rows, size_t count, struct pool *pool)
{
    (void)pool;
    struct greedy *greedy = context;
    u32 limbs = greedy->answer->output->format.limbs;
    for (struct row *row = rows; count-- > 0 && goes_on(greedy); row += limbs) {
        catch_up(greedy, row);
        consider(greedy, row);
    }
}

struct consumer greedy_consumer(struct greedy *greedy)
{
    return (struct consumer){choose, greedy};
}

void greedy_settle(struct greedy *greedy)
{
    catch_up(greedy, NULL);
}
