#include "link/graph.h"

#include "link/postings.h"

#define GRAIN 256U
#define SAMPLED_ROWS 4096U
#define SAMPLED_LABELS 4096U
#define AHEAD 4U
#define ALIKE 0.5F

/* A small input can afford to read more postings for each record. */
#define ALL_POSTINGS (256 * MIB)
#define LEAST_BUDGET 128U
#define MOST_BUDGET 1280U
#define POSTINGS_PER_COMPARISON 64U /* that take about as long */
#define LEAST_PATIENCE 4U           /* a best candidate, and three rivals */

struct searching {
    struct link_graph *graph;
    struct link_postings postings;
    struct ballot *ballots[LINK_LANES];
    struct link_sample sample;
    u32 *sampled_records;
    u32 patience; /* a search ends after so many candidates that are not alike */
};

static void fetch_record(const struct link_records *records, u32 record)
{
    for (u32 line = 0; line < 3; line++)
        __builtin_prefetch((const u8 *)figures_of(records, record) + 64 * line);
}

/* Makes the record its lane's probe, and returns how many candidates it has. */
static u32 start_search(const struct searching *s, u32 lane, u32 record, u32 *candidates)
{
    const struct link_records *records = &s->graph->records;
    u32 count = find_candidates(&s->postings, s->ballots[lane], record, candidates);
    for (u32 i = 0; i < min64(count, 2 * AHEAD); i++)
        __builtin_prefetch(&records->starts[candidates[i]]);
    for (u32 i = 0; i < min64(count, AHEAD); i++)
        fetch_record(records, candidates[i]);
    probe_set(s->graph->probes[lane], record);
    return count;
}

static void sample_rows(void *context, struct link_range range)
{
    const struct searching *s = context;
    u32 candidates[MAX_CANDIDATES];
    for (u32 row = range.first; row < range.last; row++) {
        s->sample.counts[row] =
            (u8)start_search(s, range.lane, s->sampled_records[row], candidates);
        for (u32 i = 0; i < s->sample.counts[row]; i++)
            probe_compare(s->graph->probes[range.lane], candidates[i], sampled(&s->sample, row, i));
    }
}

void compare_pair(const struct link_graph *graph, u32 left, u32 right,
                  struct comparison *comparison)
{
    const u32 *originals = graph->records.originals;
    probe_set(graph->probes[0], originals[left] == NONE ? left : originals[left]);
    probe_compare(graph->probes[0], originals[right] == NONE ? right : originals[right],
                  comparison);
}

static bool learn_from_sample(struct searching *s)
{
    const struct link_records *records = &s->graph->records;
    const struct link_task *task = records->task;
    struct link_sample *sample = &s->sample;
    u32 rows = (u32)min64(records->distinct[0], SAMPLED_ROWS);
    u32 labelled = (u32)min64(task->options->label_count, SAMPLED_LABELS);
    *sample = (struct link_sample){rows + labelled, MAX_CANDIDATES, labelled, task->options->labels,
                                   .size = comparison_size(records)};
    sample->comparisons =
        link_array(task, (u64)sample->rows * MAX_CANDIDATES + MAX_COLUMNS, sample->size);
    sample->counts = link_array(task, sample->rows, 1);
    s->sampled_records = link_array(task, rows + 1, sizeof(u32));
    for (u64 record = 0, seen = 0; s->sampled_records && record < records->left; record++)
        if (is_original(records, (u32)record))
            s->sampled_records[seen++ * rows / records->distinct[0]] = (u32)record;
    if (!link_for(task, (struct link_loop){rows, GRAIN / 4, 0.01}, sample_rows, s))
        return false;
    for (u32 i = 0; i < labelled; i++)
        compare_pair(s->graph, label_record(records, &sample->labels[i], 0),
                     label_record(records, &sample->labels[i], 1), sampled(sample, rows + i, 0));
    learn_model(records, sample, &s->graph->model);
    store_release(task->store, sample->comparisons);
    return true;
}

struct compared {
    float similarity;
    u32 number; /* among the candidates */
};

/* Writes a record's edges, by falling similarity with ties in their order. Returns how many. */
static u32 write_edges(const struct searching *s, u32 lane, u32 record)
{
    const struct link_graph *graph = s->graph;
    struct comparison comparisons[MAX_CANDIDATES];
    struct compared best[MAX_CANDIDATES];
    u32 candidates[MAX_CANDIDATES];
    u32 found = start_search(s, lane, record, candidates);
    /* In one large input, a record that is like none so far needs few rivals. */
    bool hurries = is_self_link(&graph->records) && s->patience < MAX_CANDIDATES;
    u32 count = 0;
    for (u32 unlike = 0; count < found && unlike < s->patience; count++) {
        if (count + AHEAD < found)
            fetch_record(&graph->records, candidates[count + AHEAD]);
        probe_compare(graph->probes[lane], candidates[count], &comparisons[count]);
        struct compared next = {similarity_of(&graph->model, &comparisons[count]), count};
        u32 place = count;
        for (; place > 0 && best[place - 1].similarity < next.similarity; place--)
            best[place] = best[place - 1];
        best[place] = next;
        unlike += (next.similarity < ALIKE) + (hurries && best[0].similarity < ALIKE);
    }
    struct link_edge *edges = edges_of(graph, record);
    u32 kept = 0;
    for (; kept < min64(count, graph->degree) && best[kept].similarity > 0; kept++) {
        edges[kept] =
            (struct link_edge){candidates[best[kept].number], .similarity = best[kept].similarity};
        describe_edge(&graph->model, &comparisons[best[kept].number], &edges[kept]);
    }
    return kept;
}

static void search_records(void *context, struct link_range range)
{
    const struct searching *s = context;
    for (u32 record = range.first; record < range.last; record++) {
        u32 kept = is_original(&s->graph->records, record) ? write_edges(s, range.lane, record) : 0;
        for (; kept < s->graph->degree; kept++)
            edges_of(s->graph, record)[kept] = (struct link_edge){.record = NONE};
    }
}

bool build_graph(const struct link_task *task, struct link_graph *graph)
{
    struct link_records *records = &graph->records;
    struct searching s = {.graph = graph};
    *graph = (struct link_graph){0};
    if (!prepare_records(task, records) || !count_link_tokens(records, &graph->frequencies))
        return false;
    for (u32 lane = 0; lane < pool_size(task->pool); lane++)
        graph->probes[lane] = probe_new(records, &graph->frequencies);
    u64 budget =
        clamp64(ALL_POSTINGS / ((u64)graph->frequencies.originals + 1), LEAST_BUDGET, MOST_BUDGET);
    /* One input's records may have many duplicates each, but the edges are most of the memory. */
    graph->degree = is_self_link(records) && budget > LEAST_BUDGET ? MAX_DEGREE : MAX_DEGREE / 2;
    budget = task->budget ? task->budget : budget;
    s.patience = (u32)clamp64(budget / POSTINGS_PER_COMPARISON, LEAST_PATIENCE, MAX_CANDIDATES);
    if (!write_figures(records, graph->probes) ||
        !index_records(records, &graph->frequencies, (u32)budget, &s.postings))
        return false;
    for (u32 lane = 0; lane < pool_size(task->pool); lane++)
        s.ballots[lane] = ballot_new(&s.postings);
    graph->edges = link_array(task, (u64)records->left * graph->degree, sizeof *graph->edges);
    if (learn_from_sample(&s))
        link_for(task, (struct link_loop){records->left, GRAIN, 0.65}, search_records, &s);
    store_release(task->store, s.postings.entries);
    store_release(task->store, s.postings.directory);
    for (u32 lane = 0; lane < pool_size(task->pool); lane++)
        store_release(task->store, s.ballots[lane]);
    return monitor_ok(task->monitor);
}

struct link_edge *find_edge(const struct link_graph *graph, u32 left, u32 right)
{
    struct link_edge *edges = edges_of(graph, left);
    for (u32 i = 0; i < graph->degree && edges[i].record != NONE; i++)
        if (edges[i].record == right)
            return &edges[i];
    return NULL;
}

bool is_likeliest(const struct link_graph *graph, const struct link_edge *edge)
{
    const struct link_edge *edges = edges_of(graph, (u32)((edge - graph->edges) / graph->degree));
    for (const struct link_edge *e = edges; e < edges + graph->degree && e->record != NONE; e++)
        if (!e->is_barred && e->probability >= edge->probability + (e >= edge))
            return false;
    return true;
}
