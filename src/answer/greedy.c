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
    greedy->waiting = answer_array(answer, records, sizeof(u32));
    greedy->lefts = answer_array(answer, records, sizeof(u32));
    greedy->chosen =
        answer_array(answer, left_records(answer->source), row_bytes(answer->output->format));
}

void greedy_free(struct greedy *greedy)
{
    free(greedy->rows);
    free(greedy->children);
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

static struct row *node_row(const struct greedy *greedy, u32 node)
{
    return greedy->rows + (size_t)(node - 1) * greedy->answer->output->format.limbs;
}

/* Two skew heaps of matches, by their right records, as one. */
static u32 meld(struct greedy *greedy, u32 x, u32 y)
{
    u32 root = 0;
    u32 *hole = &root;
    while (x && y) {
        u32 first = node_row(greedy, x)->right <= node_row(greedy, y)->right ? x : y;
        struct children *below = &greedy->children[first - 1];
        y = first == x ? y : x;
        x = below->second;
        below->second = below->first;
        *hole = first;
        hole = &below->first;
    }
    *hole = x | y;
    return root;
}

static bool is_lower(const void *x, const void *y, const void *context)
{
    (void)context;
    return *(const u32 *)x < *(const u32 *)y;
}

static const struct heap_order by_record = {sizeof(u32), is_lower, NULL};

static void wait_at(struct greedy *greedy, u32 left, u32 heap)
{
    if (!greedy->waiting[left])
        heap_push(by_record, greedy->lefts, greedy->left_count++, &left);
    greedy->waiting[left] = meld(greedy, greedy->waiting[left], heap);
}

/* 0 if there is no memory. */
static u32 new_node(struct greedy *greedy)
{
    u32 node = greedy->unused;
    size_t count = greedy->nodes + (size_t)1;
    if (node)
        greedy->unused = greedy->children[node - 1].first;
    else if (count < NONE &&
             array_reserve(&greedy->rows, &greedy->row_capacity, count,
                           row_bytes(greedy->answer->output->format)) &&
             array_reserve(&greedy->children, &greedy->children_capacity, count,
                           sizeof *greedy->children))
        node = ++greedy->nodes;
    return node;
}

static void put_off(struct greedy *greedy, struct row *row)
{
    /* A score is the same either way round. */
    if (row->left > row->right)
        *row = (struct row){row->right, row->left, row->overlap, row->left_size, row->right_size};
    u32 node = new_node(greedy);
    if (!node) {
        error_no_memory(&greedy->answer->monitor->error);
        return;
    }
    memcpy(node_row(greedy, node), row, row_bytes(greedy->answer->output->format));
    greedy->children[node - 1] = (struct children){0, 0};
    wait_at(greedy, row->left, node);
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

/* Moves a heap's first match to `row`, and returns the rest. */
static u32 take_first(struct greedy *greedy, u32 heap, u32 left, struct row *row)
{
    struct children below = greedy->children[heap - 1];
    memcpy(row, node_row(greedy, heap), row_bytes(greedy->answer->output->format));
    row->left = left;
    greedy->children[heap - 1].first = greedy->unused;
    greedy->unused = heap;
    return meld(greedy, below.first, below.second);
}

/* Considers the waiting matches that come before `row`, or all if it is NULL. */
static void catch_up(struct greedy *greedy, const struct row *row)
{
    while (greedy->left_count && goes_on(greedy)) {
        u32 left = greedy->lefts[0];
        u32 heap = greedy->waiting[left];
        node_row(greedy, heap)->left = left;
        if (row &&
            !row_before(BY_SCORE, greedy->answer->output->format, node_row(greedy, heap), row))
            return;
        /* Once a record is taken, its matches pass together to its next copy, but for those whose
         * right record does not come after that. */
        u32 next = greedy->taken[left] ? next_free(greedy, left) : left;
        bool passes = next > left && node_row(greedy, heap)->right > next;
        struct row first[MAX_LIMBS + SSJOIN_MAX_REQUIREMENTS];
        greedy->waiting[left] = passes ? 0 : take_first(greedy, heap, left, first);
        if (!greedy->waiting[left]) {
            greedy->left_count--;
            heap_replace_first(by_record, greedy->lefts, greedy->left_count,
                               &greedy->lefts[greedy->left_count]);
        }
        if (passes)
            wait_at(greedy, next, heap);
        else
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
