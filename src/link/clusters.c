#include "link/clusters.h"

#define POLLED 64U /* members of the smaller cluster, whose edges speak for it */
/* The mean probability of the pairs between two clusters, as a share of the cut. It is low because
 * two spoilt copies of one thing often have little in common. */
#define SUPPORT 0.5

/* A record that a label keeps out of another's cluster, in the list of that cluster. */
struct veto {
    u32 record;
    u32 next; /* from 1 */
};

struct member {
    u32 cluster;
    u32 next;   /* in a ring of the cluster's originals */
    u32 size;   /* of the cluster that has this number, in originals */
    u32 rows;   /* and in records */
    u32 vetoes; /* likewise its first, from 1 */
};

struct clustering {
    const struct link_graph *graph;
    u32 cut;
    u32 *copies;
    struct member *members;
    struct veto *vetoes;
};

static void list_vetoes(struct clustering *c)
{
    const struct link_records *records = &c->graph->records;
    const ssjoin_options *options = records->task->options;
    u32 count = 0;
    for (size_t i = 0; i < options->label_count; i++) {
        const ssjoin_label *label = &options->labels[i];
        u32 pair[2] = {records->originals[label->left], records->originals[label->right]};
        for (u32 side = 0; side < 2 && !label->is_match && pair[0] != NONE && pair[1] != NONE;
             side++) {
            struct member *member = &c->members[pair[side]];
            c->vetoes[count++] = (struct veto){pair[!side], member->vetoes};
            member->vetoes = count;
        }
    }
}

static bool is_vetoed(const struct clustering *c, u32 small, u32 large)
{
    for (u32 veto = c->members[small].vetoes; veto; veto = c->vetoes[veto - 1].next)
        if (c->members[c->vetoes[veto - 1].record].cluster == large)
            return true;
    return false;
}

/* Over the pairs of records, so that copies count. A pair that is no edge counts as 0, unless its
 * record's list is too full of its own cluster to show it. */
static bool is_supported(const struct clustering *c, u32 small, u32 large, const struct link *link)
{
    const struct member *whole = &c->members[large];
    double support = 0;
    double pairs = 0;
    u32 record = small;
    for (u32 polled = 0; polled == 0 || (record != small && polled < POLLED); polled++) {
        const struct link_edge *edges = edges_of(c->graph, record);
        u32 room = c->graph->degree;
        u32 seen = 0;
        double rows = 0;
        for (const struct link_edge *e = edges; e < edges + c->graph->degree && e->record != NONE;
             e++) {
            u32 cluster = c->members[e->record].cluster;
            room -= cluster == large || cluster == small;
            if (cluster != large)
                continue;
            seen++;
            rows += c->copies[e->record];
            support += e->is_barred
                           ? 0
                           : (double)e->probability * c->copies[record] * c->copies[e->record];
        }
        u32 unseen = whole->size - seen;
        rows += unseen ? (whole->rows - rows) * (double)clamp64(room, !seen, unseen) / unseen : 0;
        pairs += rows * c->copies[record];
        record = c->members[record].next;
    }
    double own =
        (double)link->probability * c->copies[link->records[0]] * c->copies[link->records[1]];
    return greater(support, own) >= SUPPORT * c->cut * pairs;
}

static void merge(struct clustering *c, u32 small, u32 large)
{
    struct member *members = c->members;
    for (u32 record = small; members[record].cluster != large; record = members[record].next)
        members[record].cluster = large;
    u32 next = members[small].next;
    members[small].next = members[large].next;
    members[large].next = next;
    members[large].size += members[small].size;
    members[large].rows += members[small].rows;
    u32 *end = &members[small].vetoes;
    while (*end)
        end = &c->vetoes[*end - 1].next;
    *end = members[large].vetoes;
    members[large].vetoes = members[small].vetoes;
}

static bool try_link(struct clustering *c, const struct link *link)
{
    u32 x = c->members[link->records[0]].cluster;
    u32 y = c->members[link->records[1]].cluster;
    if (x == y)
        return false;
    u32 small = c->members[x].size <= c->members[y].size ? x : y;
    u32 large = x ^ y ^ small;
    bool needs_support = link->probability < CERTAIN && c->members[large].size > 1;
    if (is_vetoed(c, small, large) || (needs_support && !is_supported(c, small, large, link)))
        return false;
    merge(c, small, large);
    return true;
}

u32 *find_link_clusters(const struct link_list *list, u32 cut, ssjoin_link_summary *summary)
{
    const struct link_records *records = &list->graph->records;
    const struct link_task *task = records->task;
    struct clustering c = {list->graph, cut, count_sure_copies(records),
                           link_array(task, records->count, sizeof *c.members),
                           link_array(task, 2 * (u64)task->options->label_count, sizeof *c.vetoes)};
    u32 *firsts = link_array(task, records->count, sizeof *firsts);
    if (!firsts)
        return NULL;
    for (u32 record = 0; record < records->count; record++)
        c.members[record] = (struct member){record, record, 1, c.copies[record], 0};
    list_vetoes(&c);
    /* A link that was refused may be borne out once its clusters have grown. */
    for (u32 round = 0; round < 2; round++)
        for (const struct link *link = list->links; link < list->links + list->count; link++)
            if (try_link(&c, link))
                count_link(summary, link->probability);
    /* A cluster's size gives way to its first record + 1. */
    for (u32 record = 0; record < records->count; record++)
        c.members[record].size = 0;
    for (u32 record = 0; record < records->count; record++) {
        u32 original = records->originals[record] == NONE ? record : records->originals[record];
        u32 *first = &c.members[c.members[original].cluster].size;
        *first = *first ? *first : record + 1;
        firsts[record] = *first - 1;
        if (original != record)
            count_link(summary, CERTAIN - (records->doubts ? records->doubts[record] : 0));
    }
    store_release(task->store, c.members);
    store_release(task->store, c.copies);
    return firsts;
}
