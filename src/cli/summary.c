#include "summary.h"

#include "console.h"

#include <inttypes.h>

struct sentence {
    char text[MESSAGE_SIZE];
};

/* Adds `before`, a number, `noun` with its plural, and `after`. */
static void add(struct sentence *line, const char *before, uint64_t number, const char *noun,
                const char *after)
{
    char digits[CONSOLE_NUMBER_SIZE];
    size_t used = strlen(line->text);
    snprintf(line->text + used, sizeof line->text - used, "%s%s %s%s%s", before,
             console_number(digits, number), noun, io_plural(number), after);
}

static void describe_answer(struct sentence *line, const struct printer *printer,
                            const ssjoin_summary *summary)
{
    const struct intent *intent = printer->intent;
    uint64_t count = printer_count(printer, summary);
    if (intent->join.answer == SSJOIN_ANSWER_SETS) {
        add(line, ", ", summary->rows, "token", " exported");
        return;
    }
    if (summary->pairs != SSJOIN_UNCOUNTED)
        add(line, ", ", summary->pairs, "pair", "");
    if (intent->dedup) {
        add(line, ", ", count, "row", " kept");
        add(line, ", ", printer->left->all.count - count, "duplicate", " removed");
        add(line, " (largest cluster: ", summary->largest_cluster, "record", ")");
    } else if (intent->join.answer == SSJOIN_ANSWER_CLUSTERS) {
        add(line, ", ", count, "cluster", "");
        add(line, " (largest: ", summary->largest_cluster, "record", ")");
    } else if (intent->unmatched) {
        add(line, ", ", count, "row", " unmatched");
    } else if (intent->join.flags & SSJOIN_ALL_LEFT) {
        add(line, ", ", count, "row", "");
    } else if (intent->join.flags & SSJOIN_BANDS) {
        add(line, ", ", count, "best score", "");
    } else if (intent_links(intent) || intent->join.answer == SSJOIN_ANSWER_TOP ||
               intent->join.answer == SSJOIN_ANSWER_ONE_TO_ONE) {
        add(line, ", ", count, "link", " chosen");
    }
    if (summary->empty_keys > 0)
        add(line, ", ", summary->empty_keys, "row", " with an empty block key");
}

static bool found_nothing(const struct printer *printer, const ssjoin_summary *summary)
{
    const struct intent *intent = printer->intent;
    if (summary->pairs != SSJOIN_UNCOUNTED)
        return summary->pairs == 0;
    if (intent->join.answer == SSJOIN_ANSWER_UNMATCHED)
        return summary->rows == printer->left->all.count;
    if (intent->join.flags & SSJOIN_ALL_LEFT)
        return printer_needs_rows(intent) && !printer->has_partner;
    return summary->rows == 0;
}

/* Text from two sources seldom reaches the default, which is meant for duplicates. */
static void hint_at_no_threshold(const struct printer *printer, const ssjoin_summary *summary)
{
    const struct intent *intent = printer->intent;
    if (intent->join.threshold || intent->join.flags & SSJOIN_LIMIT_EDITS ||
        intent->join.shards > 1 || !found_nothing(printer, summary))
        return;
    if (intent_has_right(intent) && !intent->dedup)
        console_remark("Nothing reaches the default threshold of 0.8. --link needs no threshold, "
                       "and --top K -t 0 gives each record's K nearest.");
    else if (intent->join.answer == SSJOIN_ANSWER_TOP)
        console_remark("Nothing reaches the default threshold of 0.8. --top K -t 0 gives each "
                       "record's K nearest; for two tables, there is --link.");
}

static void report_cut(const struct intent *intent, const ssjoin_summary *summary)
{
    char text[MESSAGE_SIZE];
    snprintf(text, sizeof text, "chose a cut of %.6f on the confidence; -t sets another%s",
             summary->cut, intent->histogram ? "" : ", and --histogram helps to pick it");
    console_notice(text);
}

static void add_member(const ssjoin_summary *summary, const char *quoted_name, uint64_t value)
{
    if (!strstr(summary->json, quoted_name))
        fprintf(stderr, ",%s:%" PRIu64, quoted_name, value);
}

static void print_stats(const struct intent *intent, const ssjoin_summary *summary,
                        const struct timings *timings)
{
    fprintf(stderr, "%.*s", (int)(strrchr(summary->json, '}') - summary->json), summary->json);
    if (spec_key_count(&intent->inputs[0]) > 0 || summary->empty_keys)
        add_member(summary, "\"empty_keys\"", summary->empty_keys);
    if (intent->join.answer == SSJOIN_ANSWER_CLUSTERS || intent->dedup) {
        add_member(summary, "\"clusters\"", summary->clusters);
        add_member(summary, "\"largest_cluster\"", summary->largest_cluster);
    }
    if (intent_links(intent) && !strstr(summary->json, "\"cut\""))
        fprintf(stderr, ",\"cut\":%.6f", summary->cut);
    fprintf(stderr, ",\"read_ms\":%.3f,\"open_ms\":%.3f,\"write_ms\":%.3f,\"total_ms\":%.3f}\n",
            timings->read_ms, timings->open_ms, timings->write_ms, timings->total_ms);
}

void summary_print(const struct printer *printer, const ssjoin_summary *summary,
                   const struct timings *timings)
{
    struct sentence line = {""};
    add(&line, "", summary->records, "record", "");
    describe_answer(&line, printer, summary);
    size_t used = strlen(line.text);
    snprintf(line.text + used, sizeof line.text - used, "; %.2f s on %s", timings->total_ms / 1e3,
             summary->device);
    console_remark(line.text);
    if (!intent_links(printer->intent))
        hint_at_no_threshold(printer, summary);
    else if (!printer->intent->join.threshold)
        report_cut(printer->intent, summary);
    if (printer->intent->stats)
        print_stats(printer->intent, summary, timings);
}

void summary_print_stored(const struct intent *intent, const ssjoin_summary *summary,
                          const struct timings *timings)
{
    struct sentence line = {""};
    add(&line, "", summary->rows, "record", " added; the index has");
    add(&line, " ", summary->records, "record", "");
    console_remark(line.text);
    if (intent->stats && !intent_joins(intent))
        print_stats(intent, summary, timings);
}
