#include "link/answers.h"

#include <stdlib.h>

#include "link/clusters.h"

static const struct link_records *records_of(const struct link_answer *answer)
{
    return &answer->list.graph->records;
}

static struct partner *no_partners(const struct link_records *records)
{
    return link_array(records->task, records->left, sizeof(struct partner));
}

struct partner *choose_best(const struct link_answer *answer)
{
    const struct link_records *records = records_of(answer);
    struct partner *partners = no_partners(records);
    for (u32 i = answer->list.count; partners && i-- > 0;) {
        const struct link *link = &answer->list.links[i];
        partners[link->records[0]] = (struct partner){link->records[1] + 1, i};
    }
    for (u32 left = 0; partners && left < records->left; left++)
        if (records->originals[left] != NONE)
            partners[left] = partners[records->originals[left]];
    return partners;
}

/* Takes the first of an original's records that is still free. */
static u32 take_copy(const struct link_records *records, u32 *free_copies, u32 original)
{
    u32 copy = free_copies[original];
    free_copies[original] = records->next_copy[copy];
    return copy;
}

static void pair_off(const struct link_records *records, u32 *free_copies, const u32 originals[2],
                     u32 link, struct partner *partners)
{
    u32 x = take_copy(records, free_copies, originals[0]);
    u32 y = take_copy(records, free_copies, originals[1]);
    partners[min64(x, y)] = (struct partner){(u32)max64(x, y) + 1, link};
}

struct partner *choose_one_to_one(const struct link_answer *answer)
{
    const struct link_records *records = records_of(answer);
    struct partner *partners = no_partners(records);
    u32 *free_copies = link_array(records->task, records->count, sizeof(u32));
    if (!free_copies)
        return NULL;
    for (u32 record = 0; record < records->count; record++) {
        free_copies[record] = record;
        while (is_self_link(records) && is_original(records, record) &&
               free_copies[record] != NONE && records->next_copy[free_copies[record]] != NONE)
            pair_off(records, free_copies, (u32[]){record, record}, NONE, partners);
    }
    for (u32 i = 0; i < answer->list.count; i++) {
        const u32 *originals = answer->list.links[i].records;
        while (free_copies[originals[0]] != NONE && free_copies[originals[1]] != NONE)
            pair_off(records, free_copies, originals, i, partners);
    }
    return partners;
}

static u32 count_values(const struct link_records *records, u32 record)
{
    u32 count = 0;
    for (u32 column = 0; column < records->columns.count; column++)
        count += figures_of(records, record)[column].length > 0;
    return count;
}

static bool is_much_fuller(const struct link_records *records, u32 record, u32 other)
{
    return count_values(records, record) >= 2 * count_values(records, other);
}

/* Marks each original that has few values, such as a town alone, and is linked to much fuller ones
 * that are not all linked to the likeliest of them. It cannot stand for them all. */
static bool *find_ambiguous(const struct link_answer *answer, const struct adjacency *adjacency)
{
    const struct link_records *records = records_of(answer);
    const struct link *links = answer->list.links;
    /* By record: the latest one, + 1, whose likeliest it is or is linked to. */
    u32 *marks = link_array(records->task, records->count, sizeof *marks);
    bool *ambiguous = link_array(records->task, records->count, sizeof *ambiguous);
    for (u32 record = 0; ambiguous && record < records->count; record++) {
        u32 likeliest = NONE;
        for (u64 i = adjacency->starts[record]; i < adjacency->starts[record + 1]; i++) {
            u32 other = other_end(&links[adjacency->links[i]], record);
            if (!is_much_fuller(records, other, record))
                continue;
            if (likeliest == NONE) {
                likeliest = other;
                marks[other] = record + 1;
                for (u64 j = adjacency->starts[other]; j < adjacency->starts[other + 1]; j++)
                    marks[other_end(&links[adjacency->links[j]], other)] = record + 1;
            }
            ambiguous[record] |= marks[other] != record + 1;
        }
    }
    store_release(records->task->store, marks);
    return ambiguous;
}

struct partner *choose_keepers(const struct link_answer *answer, const struct partner *gone)
{
    const struct link_records *records = records_of(answer);
    const u32 *order = records->task->options->order;
    struct partner *keepers = no_partners(records);
    /* By original: the kept record that its copies go to. */
    struct partner *fates = no_partners(records);
    struct adjacency adjacency;
    if (!find_adjacency(&answer->list, &adjacency))
        return NULL;
    const bool *ambiguous = find_ambiguous(answer, &adjacency);
    for (u32 place = 0; ambiguous && place < records->left; place++) {
        u32 record = order ? order[place] : place;
        u32 original = records->originals[record];
        if (original == NONE || (gone && gone[record].record))
            continue;
        struct partner *fate = &fates[original];
        for (u64 i = adjacency.starts[original];
             !fate->record && i < adjacency.starts[original + 1]; i++) {
            u32 link = adjacency.links[i];
            u32 other = other_end(&answer->list.links[link], original);
            bool is_unfit = ambiguous[other] && is_much_fuller(records, original, other) &&
                            answer->list.links[link].probability < CERTAIN;
            if (fates[other].record && fates[other].link == NONE && !is_unfit)
                *fate = (struct partner){fates[other].record, link};
        }
        keepers[record] = *fate;
        if (!fate->record)
            *fate = (struct partner){record + 1, NONE};
    }
    return ambiguous ? keepers : NULL;
}

static struct link link_of(const struct link_answer *answer, u32 left, struct partner partner)
{
    return link_between(answer->list.graph, left, partner.record - 1,
                        partner.link == NONE ? NULL : &answer->list.links[partner.link]);
}

void count_partner(const struct link_answer *answer, u32 left, struct partner partner)
{
    count_link(answer->summary, link_of(answer, left, partner).probability);
}

void write_partner(const struct link_answer *answer, u32 left, struct partner partner, u64 right)
{
    static const double no_scores[SSJOIN_MAX_REQUIREMENTS];
    const struct link_graph *graph = answer->list.graph;
    struct link link = link_of(answer, left, partner);
    u32 requirements = graph->records.task->options->requirement_count;
    count_link(answer->summary, link.probability);
    output_link(answer->output,
                (struct pair){left, right, link.similarity, (double)link.probability / CERTAIN},
                (struct score){link.probability, CERTAIN},
                graph->scores && link.scores != NO_SCORES
                    ? graph->scores + link.scores * requirements
                    : no_scores);
}

static int compare_partners(const void *x, const void *y)
{
    const struct partner *a = x;
    const struct partner *b = y;
    return a->record != b->record ? (a->record > b->record) - (a->record < b->record)
                                  : (a->link > b->link) - (a->link < b->link);
}

/* Adds those of an original's records that come after `record`, and returns the new count. */
static u32 add_copies(const struct link_records *records, u32 record, struct partner original,
                      struct partner *found, u32 count)
{
    for (u32 copy = original.record - 1; copy != NONE; copy = records->next_copy[copy])
        if (copy > record)
            found[count++] = (struct partner){copy + 1, original.link};
    return count;
}

void write_all_pairs(const struct link_answer *answer)
{
    const struct link_records *records = records_of(answer);
    const struct link_task *task = records->task;
    u32 *asked = link_array(task, records->count, sizeof *asked); /* by whom last, + 1 */
    struct partner *found = no_partners(records);
    struct adjacency adjacency;
    if (!find_adjacency(&answer->list, &adjacency))
        return;
    for (u32 record = 0; record < records->count && monitor_ok(task->monitor); record++) {
        u32 original = records->originals[record];
        if (original == NONE)
            continue;
        u32 count = add_copies(records, record, (struct partner){original + 1, NONE}, found, 0);
        for (u64 i = adjacency.starts[original]; i < adjacency.starts[original + 1]; i++) {
            u32 other = other_end(&answer->list.links[adjacency.links[i]], original);
            if (asked[other] != record + 1) /* two labels may be of the same originals */
                count = add_copies(records, record, (struct partner){other + 1, adjacency.links[i]},
                                   found, count);
            asked[other] = record + 1;
        }
        qsort(found, count, sizeof *found, compare_partners);
        for (u32 i = 0; i < count; i++)
            write_partner(answer, record, found[i], found[i].record - 1);
    }
}

void write_unlinked(const struct link_answer *answer)
{
    const struct link_records *records = records_of(answer);
    struct adjacency adjacency;
    if (!find_adjacency(&answer->list, &adjacency))
        return;
    for (u32 record = 0; record < records->count; record++) {
        u32 original = records->originals[record];
        struct partner partner = {0};
        if (original != NONE && records->next_copy[original] != NONE) {
            u32 other = original == record ? records->next_copy[record] : original;
            partner = (struct partner){other + 1, NONE};
        } else if (original != NONE && adjacency.starts[record] < adjacency.starts[record + 1]) {
            u32 link = adjacency.links[adjacency.starts[record]];
            partner = (struct partner){other_end(&answer->list.links[link], record) + 1, link};
        }
        if (partner.record)
            count_partner(answer, record, partner);
        else
            output_row(answer->output, record, 0, 0);
    }
}

void write_clusters(const struct link_answer *answer)
{
    const struct link_records *records = records_of(answer);
    const u32 *firsts = find_link_clusters(&answer->list, answer->cut, answer->summary);
    u32 *sizes = link_array(records->task, records->count, sizeof *sizes);
    for (u32 record = 0; sizes && record < records->count; record++) {
        count_member(answer->totals, firsts[record], ++sizes[firsts[record]]);
        output_row(answer->output, record, firsts[record], 0);
    }
}
