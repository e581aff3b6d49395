/* The summary's JSON. */
#include <inttypes.h>

#include "api/run.h"
#include "device/embedded.h"

static void add_count(struct text *json, const char *name, u64 value)
{
    text_format(json, ",\"%s\":%" PRIu64, name, value);
}

static void add_ms(struct text *json, const char *separator, const char *name, double ms)
{
    text_format(json, "%s\"%s\":", separator, name);
    text_add_decimal(json, ms > 0 ? ms : 0, 3);
}

static struct tally add_up(const struct worker *workers, u32 count)
{
    struct tally sum = workers[0].tally;
    for (u32 i = 1; i < count; i++) {
        const struct tally *tally = &workers[i].tally;
        sum.units += tally->units;
        sum.retries += tally->retries;
        sum.text_bytes += tally->text_bytes;
        sum.sets += tally->sets;
        sum.entries += tally->entries;
        sum.tests += tally->tests;
        sum.survivors += tally->survivors;
        sum.peak_bytes = max64(sum.peak_bytes, tally->peak_bytes);
    }
    return sum;
}

static struct meter add_meters(const struct worker *workers, u32 count)
{
    struct meter sum = workers[0].device->meter;
    for (u32 i = 1; i < count; i++) {
        const struct meter *meter = &workers[i].device->meter;
        for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
            sum.phase_ms[phase] += meter->phase_ms[phase];
        sum.loading_ms += meter->loading_ms;
        if (meter->longest_launch_ms > sum.longest_launch_ms)
            sum.longest_launch_ms = meter->longest_launch_ms;
    }
    return sum;
}

static void add_plan(struct text *json, const struct worker *worker)
{
    struct plan plan = worker->tally.plan;
    if (plan.ms <= 0)
        return;
    const char *filter = worker->device->tuning.group == 1 ? "cpu" : "portable";
    text_format(json, ",\"plan\":{\"index\":\"%s\"",
                plan.accumulates   ? "postings"
                : plan.shape.dense ? "dense"
                                   : "buckets");
    if (plan.shape.grouped)
        text_format(json, ",\"grouped\":true");
    if (!plan.accumulates) {
        text_format(json, ",\"filter\":\"%s\"", plan.tensor ? "tensor" : filter);
        add_count(json, "signature_bits", (u64)64 << plan.width);
    }
    add_count(json, "expected_survivors", (u64)plan.survivors);
    add_ms(json, ",", "expected_ms", plan.ms);
    text_format(json, "}");
}

static void add_link(struct text *json, const ssjoin_summary *summary)
{
    const ssjoin_link_summary *link = summary->link;
    text_format(json, ",\"cut\":");
    text_add_decimal(json, summary->cut, 6);
    add_count(json, "links", link->links);
    text_format(json, ",\"false_links\":");
    text_add_decimal(json, link->false_links, 1);
}

static void add_kernels(struct text *json, const struct device *device)
{
    text_format(json, ",\"kernels\":");
    for (enum kernel k = 0; k < KERNEL_COUNT; k++)
        if (k == 0 || device->meter.kernel_ms[k] > 0)
            add_ms(json, k ? "," : "{", kernel_infos[k].name, device->meter.kernel_ms[k]);
    text_format(json, "}");
}

static void add_shares(struct text *json, const struct worker *workers, u32 count)
{
    for (u32 i = 0; i < count; i++)
        text_format(json, "%s%" PRIu64 "%s", i ? "," : ",\"units_by_device\":[",
                    workers[i].tally.units, i + 1 == count ? "]" : "");
    for (u32 i = 0; i < count; i++)
        text_format(json, "%s%" PRIu64 "%s", i ? "," : ",\"tokenized_bytes_by_device\":[",
                    workers[i].tally.text_bytes, i + 1 == count ? "]" : "");
}

bool report_statistics(struct report *report, const struct worker *workers, u32 count)
{
    ssjoin_summary *summary = &report->summary;
    struct text *json = &report->json;
    struct tally sum = add_up(workers, count);
    struct meter meter = add_meters(workers, count);
    for (u32 i = 0; i < count; i++)
        text_format(&report->devices, "%s%s", i ? ", " : "", workers[i].device->limits.name);
    if (report->devices.failed)
        return false;
    summary->device = report->devices.bytes;

    text_format(json, "{\"device\":");
    text_add_json_string(json, summary->device);
    add_count(json, "records", summary->records);
    if (summary->pairs == SSJOIN_UNCOUNTED)
        text_format(json, ",\"pairs\":null");
    else
        add_count(json, "pairs", summary->pairs);
    add_count(json, "rows", summary->rows);
    if (summary->link)
        add_link(json, summary);
    add_ms(json, ",", "join_ms", summary->join_ms);
    text_format(json, ",\"phases\":");
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        add_ms(json, phase ? "," : "{", phase_names[phase], meter.phase_ms[phase]);
    text_format(json, "}");
    add_plan(json, &workers[0]);
    if (report->shortlist)
        add_count(json, "shortlist", report->shortlist - 1);
    if (sum.fingerprints) {
        text_format(json, ",\"components\":{\"by\":\"%s\"", sum.by_parts ? "parts" : "tokens");
        add_count(json, "fingerprints", sum.fingerprints);
        add_count(json, "records", sum.connected);
        add_count(json, "strata", sum.strata);
        text_format(json, "}");
    }
    add_count(json, "units", sum.units);
    add_count(json, "tokenized_bytes", sum.text_bytes);
    if (count > 1)
        add_shares(json, workers, count);
    add_count(json, "retries", sum.retries);
    add_count(json, "sets", sum.sets);
    add_count(json, "entries", sum.entries);
    add_count(json, "tests", sum.tests);
    add_count(json, "survivors", sum.survivors);
    add_count(json, "device_bytes", sum.peak_bytes);
    add_ms(json, ",", "longest_launch_ms", meter.longest_launch_ms);
    add_ms(json, ",", "load_kernels_ms", meter.loading_ms);
    if (workers[0].device->overrides.profile)
        add_kernels(json, workers[0].device);
    text_format(json, "}");
    summary->json = json->bytes;
    return !json->failed;
}
