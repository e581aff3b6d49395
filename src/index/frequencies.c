#include "index/frequencies.h"

#include <math.h>
#include <stdlib.h>

#include "measure/weighted.h"
#include "platform/thread.h"

#define MOST_TRACKED 65536 /* changed tokens */
#define LONGER_STEPS 16    /* since each ends with all its distinct tokens under a lock */

struct token_counting {
    struct frequencies *frequencies;
    struct frequency_changes *changes;
    const struct row_source *source;
    u64 sign; /* 1, or -1 as it wraps round */
    struct mutex lock;
};

static bool enter(struct token_counting *c, const struct bag *counts, u64 records,
                  ssjoin_error *error)
{
    struct vocabulary *vocabulary = &c->frequencies->vocabulary;
    struct frequency_changes *changes = c->changes;
    vocabulary->records += c->sign * records;
    for (u32 i = 0; i < counts->count; i++) {
        struct spelled token = bag_spelling(counts, i);
        if (changes->tracked && bag_find(&changes->before, token) == NONE)
            changes->tracked = bag_add(&changes->before, token,
                                       vocabulary_frequency(vocabulary, token.text)) < MOST_TRACKED;
        if (!vocabulary_add(vocabulary, token.text, c->sign * counts->tokens[i].count, error))
            return false;
    }
    return true;
}

static bool count_some(void *context, struct work_lane *lane, u64 first, u64 last)
{
    struct token_counting *c = context;
    struct tokenizer *tokenizer = &lane->tokenizers[0];
    struct bag *counts = &lane->tokenizers[1].bag;
    u64 records = 0;
    if (!bag_clear(counts))
        return error_no_memory(lane->error);
    for (u64 i = first; i < last; i++) {
        if (!tokenizer_split(tokenizer, c->frequencies->grammar, source_string(c->source, 0, i),
                             lane->error))
            return blame(lane->error, 1, record_at(c->source->rows, (u32)i));
        records += tokenizer->bag.count > 0;
        for (u32 k = 0; k < tokenizer->bag.count; k++)
            if (bag_add(counts, bag_spelling(&tokenizer->bag, k), 1) == NONE)
                return error_no_memory(lane->error);
    }
    mutex_lock(&c->lock);
    bool entered = enter(c, counts, records, lane->error);
    mutex_unlock(&c->lock);
    return entered;
}

static void rest(void *context)
{
    struct token_counting *c = context;
    row_source_trim(c->source);
    store_trim(&c->frequencies->store);
}

static bool count(struct token_counting c, const struct version *version, struct records records,
                  const struct work *work)
{
    struct row_source sources[MAX_SEGMENTS];
    bool ok = version_sources(version, records, sources, work->error);
    mutex_init(&c.lock);
    for (u32 i = 0; ok && i < version->count; i++) {
        struct segment_entry entry = version->segments[i]->entry;
        c.source = &sources[i];
        ok = work_run(work,
                      (struct work_loop){c.source->rows.count,
                                         LONGER_STEPS * step_for(entry.count, entry.string_bytes),
                                         count_some, &c, rest, 0});
    }
    mutex_destroy(&c.lock);
    return ok;
}

/* Counts the records that are live in `version` and not in `other`, which may be NULL. */
static bool count_beyond(struct token_counting c, const struct version *version,
                         const struct version *other, const struct work *work)
{
    struct record_list removed = {0};
    struct record_list older = {0};
    struct record_list later = {0};
    struct records live;
    bool ok = !other ||
              version_list_removed(other, version_common(version, other), &removed, work->error);
    for (u32 i = 0; ok && i < removed.count; i++)
        ok = !version_is_live(version, removed.ids[i]) ||
             record_list_add(&older, removed.ids[i], work->error);
    /* A record that is live again was never weighed. */
    c.changes->tracked &= c.sign != 1 || older.count == 0;
    u32 first = (u32)min64(other ? version_records(other) : 0, version_records(version));
    ok = ok && count(c, version, records_of(&older), work) &&
         version_list_live(version, first, &later, &live, work->error) &&
         count(c, version, live, work);
    free(removed.ids);
    free(older.ids);
    free(later.ids);
    return ok;
}

void frequencies_release(struct frequencies *frequencies)
{
    if (!frequencies || --frequencies->users)
        return;
    version_release(frequencies->version);
    vocabulary_free(&frequencies->vocabulary);
    store_clear(&frequencies->store);
    free(frequencies);
}

/* A copy of `model`, or with NULL those of no record. */
static struct frequencies *frequencies_new(const struct frequencies *model, struct grammar grammar,
                                           const struct work *work)
{
    struct frequencies *made = calloc(1, sizeof *made);
    struct text bytes = {0};
    if (model)
        vocabulary_write(&model->vocabulary, grammar, &bytes);
    if (made)
        *made = (struct frequencies){1, model ? version_share(model->version) : NULL, grammar,
                                     allowance_store(work->allowance),
                                     .vocabulary.store = &made->store};
    bool ok =
        made && !bytes.failed
            ? vocabulary_read(&made->vocabulary, grammar,
                              (struct excerpt){(const u8 *)bytes.bytes, bytes.length}, work->error)
            : error_no_memory(work->error);
    free(bytes.bytes);
    if (!ok)
        frequencies_release(made);
    return ok ? made : NULL;
}

bool frequencies_serve(const struct frequencies *frequencies, const struct version *version,
                       struct grammar grammar)
{
    return frequencies && frequencies->version == version &&
           !memcmp(&frequencies->grammar, &grammar, sizeof grammar);
}

bool frequencies_update(struct frequencies **frequencies, struct version *version,
                        struct grammar grammar, struct frequency_changes *changes,
                        const struct work *work)
{
    struct frequencies *old = *frequencies;
    if (frequencies_serve(old, version, grammar))
        return true;
    bool related = old && frequencies_serve(old, old->version, grammar) &&
                   old->version->numbering == version->numbering;
    changes->tracked &= related;
    struct frequencies *own = old;
    if (!related || old->users > 1) {
        own = frequencies_new(related ? old : NULL, grammar, work);
        frequencies_release(old);
    }
    bool ok = own &&
              count_beyond((struct token_counting){own, changes, .sign = 1}, version, own->version,
                           work) &&
              (!related || count_beyond((struct token_counting){own, changes, .sign = UINT64_MAX},
                                        own->version, version, work));
    if (ok) {
        version_release(own->version);
        own->version = version_share(version);
    } else {
        frequencies_release(own);
    }
    *frequencies = ok ? own : NULL;
    return ok;
}

double frequencies_drift(const struct frequencies *frequencies,
                         const struct frequency_changes *changes)
{
    const struct vocabulary *vocabulary = &frequencies->vocabulary;
    if (!changes->tracked)
        return INFINITY;
    /* Every weight is at least 1, and moves with the number of records and by its rounding. */
    double drift = 1 + 1.0 / WEIGHT_UNIT +
                   fabs(log((double)(1 + vocabulary->records) / (double)(1 + changes->records)));
    for (u32 i = 0; i < changes->before.count; i++) {
        u64 then = changes->before.tokens[i].count;
        u64 now = vocabulary_frequency(vocabulary, bag_spelling(&changes->before, i).text);
        if (then && now) {
            double ratio =
                (double)weight_for(now, vocabulary->records) / weight_for(then, changes->records);
            drift = fmax(drift, fmax(ratio, 1 / ratio));
        }
    }
    return drift;
}
