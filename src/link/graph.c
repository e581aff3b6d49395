#include "link/graph.h"

#define GRAIN 256U
#define SAMPLED_ROWS 4096U
#define SAMPLED_LABELS 4096U
#define AHEAD 4U
#define ALIKE 0.5F
#define UNLIKE 0.35F /* below which the words are compared only for a partner's best two */

/* A small input can afford to read more postings for each record. */
#define ALL_POSTINGS (256 * MIB)
#define USUAL_KEYS 16U /* of a record of a large input */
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

/* Makes the record its lane's probe, while its first candidates are fetched. */
static void start_comparing(const struct link_graph *graph, u32 lane, u32 record,
                            const u32 *candidates, u32 count)
{
    for (u32 i = 0; i < min64(count, 2 * AHEAD); i++)
        __builtin_prefetch(&graph->records.starts[candidates[i]]);
    for (u32 i = 0; i < min64(count, AHEAD); i++)
        fetch_record(&graph->records, candidates[i]);
    probe_set(graph->probes[lane], record);
}

/* Compares the words of the record in lists[0] with another's, and marks their replaced names. */
static void compare_words(const struct link_graph *graph, const double *weights,
                          struct word_list lists[2], u32 other, struct comparison *comparison,
                          struct lacking_words lacking[2])
{
    const struct link_records *records = &graph->records;
    list_words(records, &graph->frequencies, other, &lists[1]);
    find_lacking_words(&graph->frequencies, weights, lists, lacking);
    u32 names = is_self_link(records) ? records->columns.names : 0;
    for (names &= lacking[0].columns & lacking[1].columns; names; names &= names - 1)
        comparison->columns[__builtin_ctz(names)].is_replaced = true;
}

static void sample_rows(void *context, struct link_range range)
{
    const struct searching *s = context;
    const struct link_graph *graph = s->graph;
    u32 candidates[MAX_CANDIDATES];
    struct word_list lists[2];
    struct lacking_words lacking[2];
    double names[MAX_COLUMNS];
    for (u32 column = 0; column < MAX_COLUMNS; column++)
        names[column] = graph->records.columns.names >> column & 1;
    for (u32 row = range.first; row < range.last; row++) {
        u32 record = s->sampled_records[row];
        u32 count = find_candidates(&s->postings, s->ballots[range.lane], record, candidates);
        start_comparing(s->graph, range.lane, record, candidates, count);
        s->sample.counts[row] = (u8)count;
        list_words(&graph->records, &graph->frequencies, record, &lists[0]);
        for (u32 i = 0; i < count; i++) {
            struct comparison *comparison = sampled(&s->sample, row, i);
            probe_compare(graph->probes[range.lane], candidates[i], comparison);
            if (is_self_link(&graph->records))
                compare_words(graph, names, lists, candidates[i], comparison, lacking);
        }
    }
}

/* The record that has the figures of this one's values. */
static u32 with_figures(const struct link_records *records, u32 record)
{
    u32 original = records->originals[record];
    return original == NONE || is_variant(records, record) ? record : original;
}

void compare_pair(const struct link_graph *graph, u32 left, u32 right,
                  struct comparison *comparison)
{
    probe_set(graph->probes[0], with_figures(&graph->records, left));
    probe_compare(graph->probes[0], with_figures(&graph->records, right), comparison);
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
    store_release(task->store, sample->counts);
    store_release(task->store, s->sampled_records);
    return true;
}

struct compared {
    float similarity;
    u32 record;
    struct comparison *comparison;
};

/* Makes room among a record's edges, after those that are as similar. NULL if there is none. */
static struct link_edge *insert_edge(const struct link_graph *graph, u32 record, float similarity)
{
    struct link_edge *edges = edges_of(graph, record);
    u32 place = 0;
    u32 end = 0;
    for (; end < graph->degree && edges[end].record != NONE; end++)
        place += edges[end].similarity >= similarity;
    if (place == graph->degree || similarity <= 0)
        return NULL;
    memmove(edges + place + 1, edges + place,
            (min64(end, graph->degree - 1) - place) * sizeof *edges);
    return edges + place;
}

/* `best` is by falling similarity. */
static void keep_edges(const struct link_graph *graph, u32 record, const struct compared *best,
                       u32 count)
{
    struct word_list lists[2];
    struct lacking_words lacking[2];
    double weights[MAX_COLUMNS];
    for (u32 column = 0; column < graph->model.column_count; column++)
        weights[column] = graph->model.columns[column].reliability;
    struct link_edge *edge;
    for (u32 i = 0; i < count && (edge = insert_edge(graph, record, best[i].similarity)); i++) {
        *edge = (struct link_edge){best[i].record, .similarity = best[i].similarity};
        bool needs_words = edge->similarity >= UNLIKE || (!is_self_link(&graph->records) && i < 2);
        if (needs_words && i == 0)
            list_words(&graph->records, &graph->frequencies, record, &lists[0]);
        if (needs_words)
            compare_words(graph, weights, lists, edge->record, best[i].comparison, lacking);
        describe_edge(&graph->model, best[i].comparison, needs_words ? lacking : NULL, edge);
    }
}

/* Stops after `patience` candidates that are not alike. */
static void compare_candidates(const struct link_graph *graph, u32 lane, u32 record,
                               const u32 *candidates, u32 found, u32 patience)
{
    const struct link_records *records = &graph->records;
    struct comparison comparisons[MAX_CANDIDATES];
    struct compared best[MAX_CANDIDATES];
    start_comparing(graph, lane, record, candidates, found);
    /* In one large input, a record that is like none so far needs few rivals. */
    bool hurries = is_self_link(records) && patience < MAX_CANDIDATES;
    u32 count = 0;
    for (u32 unlike = 0; count < found && unlike < patience; count++) {
        if (count + AHEAD < found)
            fetch_record(records, candidates[count + AHEAD]);
        probe_compare(graph->probes[lane], candidates[count], &comparisons[count]);
        struct compared next = {similarity_of(&graph->model, &comparisons[count]),
                                candidates[count], &comparisons[count]};
        u32 place = count;
        for (; place > 0 && best[place - 1].similarity < next.similarity; place--)
            best[place] = best[place - 1];
        best[place] = next;
        unlike += (next.similarity < ALIKE) + (hurries && best[0].similarity < ALIKE);
    }
    keep_edges(graph, record, best, count);
}

void add_edges(const struct link_graph *graph, u32 lane, u32 record, const u32 *candidates,
               u32 count)
{
    compare_candidates(graph, lane, record, candidates, count, MAX_CANDIDATES);
}

static void search_records(void *context, struct link_range range)
{
    const struct searching *s = context;
    u32 candidates[MAX_CANDIDATES];
    for (u32 record = range.first; record < range.last; record++) {
        for (u32 i = 0; i < s->graph->degree; i++)
            edges_of(s->graph, record)[i] = (struct link_edge){.record = NONE};
        if (!is_original(&s->graph->records, record))
            continue;
        u32 count = find_candidates(&s->postings, s->ballots[range.lane], record, candidates);
        compare_candidates(s->graph, range.lane, record, candidates, count, s->patience);
    }
}

static u64 budget_for(u64 originals)
{
    return clamp64(ALL_POSTINGS / (originals + 1), LEAST_BUDGET, MOST_BUDGET);
}

/* One input's records may have many duplicates each, but the edges are most of the memory. */
static u32 degree_for(const struct source *source, u64 originals)
{
    return !source->two_inputs && budget_for(originals) > LEAST_BUDGET ? MAX_DEGREE
                                                                       : MAX_DEGREE / 2;
}

bool search_graph(struct link_graph *graph)
{
    const struct link_records *records = &graph->records;
    const struct link_task *task = records->task;
    struct searching s = {.graph = graph};
    store_release(task->store, graph->edges);
    release_frequencies(task, &graph->frequencies);
    if (!count_link_tokens(records, &graph->frequencies))
        return false;
    u64 originals = (u64)graph->frequencies.originals;
    u64 budget = task->budget ? task->budget : budget_for(originals);
    graph->degree = degree_for(task->source, originals);
    s.patience = (u32)clamp64(budget / POSTINGS_PER_COMPARISON, LEAST_PATIENCE, MAX_CANDIDATES);
    /* In one input, neighbours' neighbours make up for the rest. */
    budget = is_self_link(records) && !task->budget ? min64(budget, MOST_BUDGET / 2) : budget;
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

static u64 expected_memory(const struct source *source)
{
    u64 left = left_records(source);
    u64 indexed = source->two_inputs ? source->records - left : left;
    return records_memory(source) + indexed * pass_count(source) * USUAL_KEYS * (sizeof(u64) + 1) +
           left * degree_for(source, source->records) * sizeof(struct link_edge);
}

bool build_graph(struct link_task *task, struct link_graph *graph)
{
    *graph = (struct link_graph){0};
    if (!reserve_memory(task, expected_memory(task->source)) ||
        !prepare_records(task, &graph->records))
        return false;
    for (u32 lane = 0; lane < pool_size(task->pool); lane++)
        graph->probes[lane] = probe_new(&graph->records, &graph->frequencies);
    return search_graph(graph);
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
