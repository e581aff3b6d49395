#include "index/sketch_scan.h"

#define SCAN_POSITIONS 8192 /* stay in a core's cache while a group of queries takes them */
#define SCAN_QUERIES 64
#define TEST_NS 0.7
#define MOST_REACH 64 /* twice this is what the signatures of unrelated texts differ by */

/* An edit takes at most q grams from a text and gives it as many, and a swap one more. */
static u32 reach_of(const struct lookup *lookup, u64 edits)
{
    u64 grams = lookup->version->shape.tokenization.grammar.length +
                (lookup->base.question->rule.measure == MEASURE_OSA);
    return (u32)min64(grams * edits, MOST_REACH);
}

static bool sketches_serve(const struct lookup *lookup)
{
    const struct question *question = lookup->base.question;
    struct grammar grammar = lookup->version->shape.tokenization.grammar;
    if (!question->tokenization.texts)
        return !question->tokenization.weighted && !question->no_threshold;
    return grammar.split == SPLIT_GRAMS && grammar.spaces == 1 &&
           (query_count(lookup) <= FEW_QUERIES ||
            reach_of(lookup, question->rule.edit_limit - 1) < MOST_REACH);
}

/* Under a threshold, a query's own length bounds its edits. */
static u32 own_reach(const struct lookup *lookup, struct tokenizer *tokenizer, u32 query)
{
    const struct question *question = lookup->base.question;
    if (!tokenizer_decode(tokenizer, question->tokenization.grammar.fold,
                          record_text(lookup->base.source, query), lookup->work.error))
        return MOST_REACH;
    u32 length = tokenizer->code_count;
    u32 longest = partner_sizes(question->rule, length).high;
    return length ? reach_of(lookup, allowed_edits(question->rule, longest, length)) : 0;
}

static bool bound_queries(struct query_sketches *queries, const struct lookup *lookup)
{
    const struct sketches *sketches = &queries->sketches;
    struct rule rule = lookup->base.question->rule;
    bool texts = compares_texts(rule.measure);
    bool each = texts && sketches->count <= FEW_QUERIES;
    struct tokenizer tokenizer = {0};
    bool selective = true;
    queries->bound = (struct sketch_bound){rule, texts ? reach_of(lookup, rule.edit_limit - 1) : 0};
    for (u32 i = 0, size = 0; i < sketches->count && selective; i++) {
        struct sketched_query *query = &queries->queries[i];
        while (i >= sketches->starts[size + 1])
            size++;
        if (i > 0 && size == query[-1].size && !each) {
            *query = query[-1];
            continue;
        }
        struct sketch_bound bound = queries->bound;
        bound.reach = each ? own_reach(lookup, &tokenizer, sketches->order[i]) : bound.reach;
        *query = (struct sketched_query){bound, sketch_partners(bound, size), size};
        selective = bound.reach < MOST_REACH;
    }
    tokenizer_free(&tokenizer);
    return selective;
}

bool sketch_queries(struct query_sketches *queries, const struct lookup *lookup)
{
    const struct source *source = lookup->base.source;
    struct sketches *sketches = &queries->sketches;
    u64 count = source->records;
    u64 longest = 0;
    for (u32 i = 0; i < count; i++)
        longest = max64(longest, record_text(source, i).length);
    u64 classes = classes_for(longest);
    if (!sketches_serve(lookup) ||
        !area_reserve(lookup->base.store, &queries->area,
                      count * (sizeof *sketches->signatures + sizeof *queries->queries) +
                          (count + classes + 1) * sizeof(u32),
                      lookup->work.error))
        return false;
    sketches->signatures = (void *)queries->area.bytes;
    queries->queries = (void *)(sketches->signatures + count);
    sketches->order = (void *)(queries->queries + count);
    sketches->starts = sketches->order + count;
    return sketches_make(sketches, &source->inputs[0], lookup->version->shape.tokenization,
                         &lookup->work, 0) &&
           bound_queries(queries, lookup);
}

void query_sketches_free(struct query_sketches *queries, const struct lookup *lookup)
{
    area_free(lookup->base.store, &queries->area);
}

bool offer_sketched(struct shortlist *list, u32 query, const struct version *version, u32 number,
                    u32 position, ssjoin_error *error)
{
    u32 row = segment_sketched_row(version->segments[number], position, error);
    if (row != NONE)
        shortlist_offer(list, query, version->firsts[number] + row);
    return row != NONE;
}

double scan_ms(const struct lookup *lookup, u64 records)
{
    /* Sizes rule out about half. */
    return (double)query_count(lookup) * (double)records / 2 * TEST_NS / 1e6 /
           pool_size(lookup->work.pool);
}

struct segment_scan {
    const struct query_sketches *queries;
    const struct version *version;
    u32 number;
    u64 groups; /* of queries */
    struct shortlist *list;
};

/* The first position from `at` whose signature differs in at most `most` bits, or `end`. */
COUNTS_BITS static u32 next_close(const struct signature *signatures, u32 at, u32 end,
                                  const struct signature *query, int most)
{
    const struct signature q = *query;
    for (; at < end; at++) {
        const u64 *words = signatures[at].words;
        if ((int)(bit_count(words[0] ^ q.words[0]) + bit_count(words[1] ^ q.words[1]) +
                  bit_count(words[2] ^ q.words[2]) + bit_count(words[3] ^ q.words[3])) <= most)
            break;
    }
    return at;
}

static bool scan_range(const struct segment_scan *scan, u32 i, u32 at, u32 last,
                       ssjoin_error *error)
{
    struct segment *segment = scan->version->segments[scan->number];
    const struct sketches *sketches = &segment->sketches;
    const struct sketches *own = &scan->queries->sketches;
    const struct sketched_query *query = &scan->queries->queries[i];
    if (!segment_fetch(segment, segment->parts.signatures + at * sizeof(struct signature),
                       (last - at) * sizeof(struct signature), error))
        return false;
    while (at < last && !scan->list->overflowed) {
        u32 size = sketches_class(sketches, at);
        u32 end = (u32)min64(sketches->starts[size + 1], last);
        int most = sketch_difference(query->bound, query->size, size);
        for (; (at = next_close(sketches->signatures, at, end, &own->signatures[i], most)) < end;
             at++)
            if (!offer_sketched(scan->list, own->order[i], scan->version, scan->number, at, error))
                return false;
    }
    return true;
}

static bool scan_some(void *context, struct work_lane *lane, u64 item, u64 last_item)
{
    const struct segment_scan *scan = context;
    const struct sketches *sketches = &scan->version->segments[scan->number]->sketches;
    for (; item < last_item; item++) {
        u64 from = item / scan->groups * SCAN_POSITIONS;
        u64 first = item % scan->groups * SCAN_QUERIES;
        for (u64 i = first; i < min64(first + SCAN_QUERIES, scan->queries->sketches.count); i++) {
            uint2 range = sketch_positions(sketches, scan->queries->queries[i].sizes);
            u32 at = (u32)max64(range.x, from);
            u32 last = (u32)min64(range.y, from + SCAN_POSITIONS);
            if (at < last && !scan->list->overflowed &&
                !scan_range(scan, (u32)i, at, last, lane->error))
                return false;
        }
    }
    return true;
}

static void rest(void *context)
{
    version_trim(((const struct segment_scan *)context)->version);
}

bool scan_segment(const struct query_sketches *queries, const struct lookup *lookup, u32 number,
                  struct shortlist *list)
{
    struct segment *segment = lookup->version->segments[number];
    struct segment_scan scan = {queries, lookup->version, number,
                                divide_up(queries->sketches.count, SCAN_QUERIES), list};
    u64 items = divide_up(segment->entry.count, SCAN_POSITIONS) * scan.groups;
    bool is_long = segment->store.paged || queries->sketches.count > FEW_QUERIES;
    segment->scanned += queries->sketches.count;
    return work_run(&lookup->work,
                    (struct work_loop){items, 1, scan_some, &scan, is_long ? rest : NULL, 0});
}
