#include "query/report.h"

#include <inttypes.h>
#include <stdlib.h>

#include "answer/question.h"
#include "base/forest.h"
#include "measure/threshold.h"
#include "query/labels.h"
#include "query/link_columns.h"
#include "report/page.h"

/* These bound the page, whatever the input. */
#define RECORD_BYTES 2000U
#define VALUE_BYTES 500U
#define CLUSTERS 10U
#define CLUSTER_ROWS 20U

struct query_report *report_start(ssjoin_query *query)
{
    struct query_report *report = store_allocate(&query->store, 1, sizeof *report, &query->error);
    u32 count = (u32)query->sides[0].count;
    if (!report)
        return NULL;
    report->query = query;
    if (!plan_has_right(&query->plan) || ASKED(&query->plan, DEDUP))
        report->forest = store_allocate(&query->store, count, sizeof(u32), &query->error);
    forest_start(report->forest, count);
    return query_ok(query) ? report : NULL;
}

static bool has_pairs(const ssjoin_options *options)
{
    return gives_pairs(options) || options->flags & SSJOIN_DROPPED;
}

/* Neither question has more rows than records, as all the pairs might. */
bool report_needs_pairs(ssjoin_options *options)
{
    if (has_pairs(options) || options->flags & SSJOIN_LINK)
        return false;
    bool is_clusters = options->answer == SSJOIN_ANSWER_CLUSTERS;
    options->answer = is_clusters ? SSJOIN_ANSWER_DEDUP : SSJOIN_ANSWER_TOP;
    options->top = !is_clusters;
    options->flags |= SSJOIN_MAY_SKIP | (is_clusters ? SSJOIN_DROPPED : 0);
    return true;
}

/* What a score of 1 stands for: an overlap has a bin for each number of tokens. */
static u32 scale_of(const ssjoin_options *options)
{
    return options->measure == SSJOIN_OVERLAP ? SSJOIN_REVIEW_BINS : 1;
}

void report_add(struct query_report *report, const ssjoin_options *options,
                const ssjoin_batch *rows)
{
    u64 count = report->query->sides[0].count;
    bool is_scored = has_pairs(options) && !(options->flags & SSJOIN_LINK);
    bool connects =
        report->forest && (has_pairs(options) || options->answer == SSJOIN_ANSWER_CLUSTERS);
    for (size_t i = 0; i < rows->count; i++) {
        struct pair pair = {rows->left[i], rows->right[i], rows->similarity[i],
                            rows->similarity[i] / scale_of(options)};
        if (is_scored && pair.right != SSJOIN_NO_RECORD)
            review_add(&report->review, pair, 1);
        if (connects && pair.right < count)
            forest_unite(report->forest, (u32)pair.left, (u32)pair.right);
    }
}

/* ---- JSON ---- */

struct page_data {
    ssjoin_query *query;
    const ssjoin_link_summary *link;
    struct text json;
    struct text scratch;
};

struct place {
    u32 side;
    u64 record;
};

static void add_scratch(struct page_data *d, size_t most)
{
    size_t size = min64(d->scratch.length, most);
    while (size && size < d->scratch.length && (d->scratch.bytes[size] & 0xC0) == 0x80)
        size--;
    if (size < d->scratch.length) {
        d->scratch.length = size;
        text_format(&d->scratch, "\xE2\x80\xA6");
    }
    text_add_json(&d->json, d->scratch.bytes, d->scratch.length);
    d->scratch.length = 0;
}

static void add_id(struct page_data *d, struct place place)
{
    const struct side *side = place.side ? right_side(d->query) : d->query->sides;
    if (side->id) {
        struct span id = side_text(side, side->id, place.record, &d->scratch);
        text_add_json(&d->json, id.bytes, id.size);
        d->scratch.length = 0;
    } else {
        text_format(&d->json, "\"%" PRIu64 "\"", place.record + 1);
    }
}

static void add_ids(struct page_data *d, const struct place places[2])
{
    for (u32 i = 0; i < 2; i++) {
        text_format(&d->json, i ? "," : "{\"ids\":[");
        add_id(d, places[i]);
    }
    text_format(&d->json, "]");
}

static void add_values(struct page_data *d, struct place place)
{
    u32 columns = compared_count(d->link);
    for (u32 column = 0; column < columns; column++) {
        text_format(&d->json, column ? "," : "[");
        add_column_value(&d->scratch, d->query, d->link, column, place.side, place.record);
        add_scratch(d, min64(VALUE_BYTES, RECORD_BYTES / columns));
    }
    text_format(&d->json, "]");
}

static void add_numbers(struct page_data *d, const char *name, const double *numbers, size_t count)
{
    text_format(&d->json, ",\"%s\":[", name);
    for (size_t i = 0; i < count; i++) {
        text_add(&d->json, ",", i > 0);
        text_add_decimal(&d->json, numbers[i], 3);
    }
    text_format(&d->json, "]");
}

static void add_columns(struct page_data *d)
{
    text_format(&d->json, ",\"columns\":[");
    for (u32 column = 0; column < compared_count(d->link); column++) {
        text_format(&d->json, "%s{\"name\":", column ? "," : "");
        add_column_name(&d->scratch, d->query, d->link, column);
        add_scratch(d, VALUE_BYTES);
        if (d->link) {
            ssjoin_weight weight = d->link->weights[column];
            add_numbers(d, "weight", (double[]){weight.agreement, weight.disagreement}, 2);
        }
        text_format(&d->json, "}");
    }
    text_format(&d->json, "]");
}

static void add_pairs(struct page_data *d, const ssjoin_review *review)
{
    const ssjoin_batch *examples = &review->examples;
    u64 lefts = d->query->sides[0].count;
    text_format(&d->json, ",\"bins\":[");
    for (u32 bin = 0; bin < SSJOIN_REVIEW_BINS; bin++)
        text_format(&d->json, "%s%" PRIu64, bin ? "," : "", review->pairs[bin]);
    text_format(&d->json, "]");
    add_numbers(d, "wrong", review->false_links, SSJOIN_REVIEW_BINS);
    text_format(&d->json, ",\"pairs\":[");
    for (size_t i = 0; i < examples->count; i++) {
        struct place places[2] = {{0, examples->left[i]}, {1, examples->right[i]}};
        if (!d->link && ASKED(&d->query->plan, DEDUP)) /* see SSJOIN_DROPPED */
            places[1] = (struct place){places[1].record >= lefts,
                                       places[1].record - (places[1].record >= lefts ? lefts : 0)};
        text_add(&d->json, ",", i > 0);
        add_ids(d, places);
        text_format(&d->json, ",\"score\":");
        text_add_decimal(&d->json, examples->confidence[i], 6);
        for (u32 side = 0; side < 2; side++) {
            text_format(&d->json, side ? "," : ",\"values\":[");
            add_values(d, places[side]);
        }
        text_format(&d->json, "]");
        if (d->link)
            add_numbers(d, "evidence", d->link->evidence + i * d->link->column_count,
                        d->link->column_count);
        text_format(&d->json, "}");
    }
    text_format(&d->json, "]");
}

static void add_cluster(struct page_data *d, const u32 *forest, u32 first, u32 size)
{
    text_format(&d->json, "{\"size\":%" PRIu32 ",\"rows\":[", size);
    for (u32 record = first, shown = 0; shown < min64(size, CLUSTER_ROWS); record++) {
        if (forest[record] != first)
            continue;
        text_format(&d->json, "%s{\"id\":", shown++ ? "," : "");
        add_id(d, (struct place){0, record});
        text_format(&d->json, ",\"values\":");
        add_values(d, (struct place){0, record});
        text_format(&d->json, "}");
    }
    text_format(&d->json, "]}");
}

static void add_clusters(struct page_data *d, u32 *forest)
{
    u32 count = forest ? (u32)d->query->sides[0].count : 0;
    u32 *sizes = store_allocate(&d->query->store, count, sizeof *sizes, &d->query->error);
    forest_flatten(forest, count);
    for (u32 record = 0; sizes && record < count; record++)
        sizes[forest[record]]++;
    text_format(&d->json, ",\"clusters\":[");
    for (u32 i = 0; sizes && count && i < CLUSTERS; i++) {
        u32 first = 0;
        for (u32 record = 0; record < count; record++)
            first = sizes[record] > sizes[first] ? record : first;
        if (sizes[first] < 2)
            break;
        text_add(&d->json, ",", i > 0);
        add_cluster(d, forest, first, sizes[first]);
        sizes[first] = 0;
    }
    text_format(&d->json, "]");
    store_release(&d->query->store, sizes);
}

static void add_labels(struct page_data *d, const ssjoin_options *options)
{
    text_format(&d->json, ",\"id_names\":[\"%s\",\"%s\"],\"labels\":[",
                d->query->sides[0].id ? "left" : record_number_names[0],
                right_side(d->query)->id ? "right" : record_number_names[1]);
    for (size_t i = 0; i < options->label_count; i++) {
        const ssjoin_label *label = &options->labels[i];
        text_add(&d->json, ",", i > 0);
        add_ids(d, (struct place[]){{0, label->left}, {1, label->right}});
        text_format(&d->json, ",\"is_match\":%s}", label->is_match ? "true" : "false");
    }
    text_format(&d->json, "]");
}

/* A plain join has no pair below its threshold. */
static double least_score(const ssjoin_options *options)
{
    struct rule rule;
    bool has_rule =
        (options->threshold || !(options->flags & SSJOIN_LIMIT_EDITS)) &&
        rule_from_threshold(options->threshold, options->measure, &rule, &(ssjoin_error){0});
    return has_rule ? fmin(rule_threshold(rule) / scale_of(options), 1) : 0;
}

bool report_finish(struct query_report *report, const ssjoin_options *options,
                   const ssjoin_summary *summary)
{
    ssjoin_query *query = report->query;
    struct page_data d = {query, .link = summary->link};
    bool has_right = plan_has_right(&query->plan);
    text_format(&d.scratch, "%s%s%s", query->sides[0].table.name, has_right ? " and " : "",
                has_right ? query->sides[1].table.name : "");
    text_format(&d.json, "{\"title\":");
    add_scratch(&d, RECORD_BYTES);
    text_format(&d.json, ",\"summary\":");
    text_add_json_string(&d.json, query->outcome.summary);
    text_format(
        &d.json,
        ",\"is_link\":%s,\"is_one_table\":%s,\"threshold_option\":\"%s\",\"scale\":%u,\"cut\":",
        d.link ? "true" : "false", has_right ? "false" : "true",
        query->client.spells_flags ? "-t " : "threshold=", scale_of(options));
    text_add_decimal(&d.json, d.link ? summary->cut : least_score(options), 6);
    review_finish(&report->review);
    add_columns(&d);
    add_pairs(&d, d.link ? d.link->review : &report->review.result);
    add_clusters(&d, report->forest);
    add_labels(&d, options);
    text_format(&d.json, "}");
    d.json.failed |= d.scratch.failed;
    page_write(&query->page, &d.json);
    free(d.json.bytes);
    free(d.scratch.bytes);
    query->outcome.report = query->page.bytes;
    return query_ok(query) && (!query->page.failed || error_no_memory(&query->error));
}
