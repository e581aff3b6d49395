#include "search/sweep.h"

#include "device/primitives.h"
#include "measure/edits.h"
#include "search/filter.h"
#include "search/scratch.h"

#define TOKENS_FOR_COMMONS 128 /* of survivors, for each set; fewer would not repay the bitmaps */

static u32 reserve_matches(struct sweeper *sweeper, u64 wanted)
{
    const struct search *search = sweeper->batcher->search;
    return batcher_reserve(sweeper->batcher, wanted, search->device->tuning.tile_rows,
                           search->rule.measure == MEASURE_TFIDF);
}

static u32 commons_bytes(const struct search *search)
{
    return compares_texts(search->rule.measure) ? GRAM_WORDS * sizeof(u64) : COMMON_BYTES;
}

static void list_commons(struct sweeper *sweeper)
{
    const struct search *search = sweeper->batcher->search;
    const struct corpus *first = search->sides[0];
    sweeper->first_common = (u32)max64(first->end_rank - COMMON_TOKENS, first->first_shared);
    for (u32 side = 0; side < (is_self_join(search) ? 1U : 2U); side++) {
        struct sets sets = search->sides[side]->sets;
        sweeper->commons[side] = buffer_new(search->device, sets.count, commons_bytes(search));
        if (compares_texts(search->rule.measure))
            FOR_RANGE(search->device, list_grams, 0, sets.count, set_weight(search->sides[side]),
                      .sets = sets, .rule = search->rule, .grams = sweeper->commons[side]);
        else
            FOR_ITEMS(search->device, list_commons, sets.count, .sets = sets,
                      .first_common = sweeper->first_common, .commons = sweeper->commons[side]);
    }
}

void sweeper_prepare(struct sweeper *sweeper, const struct plan *plan, u64 work)
{
    const struct search *search = sweeper->batcher->search;
    struct device *device = search->device;
    u64 sets = set_count(search);
    u64 bytes = sets * commons_bytes(search);
    u32 size = search->sides[0]->mean_size;
    bool many = plan->survivors * size > TOKENS_FOR_COMMONS * (double)sets;
    /* Characters fill no signature, so a wider one of those drops nothing. */
    bool drops = signed_gram(search->rule) == 2 && size >= LEAST_SIZE_FOR_GRAMS;
    bool wanted =
        compares_texts(search->rule.measure) ? plan->shape.passes > 1 || (many && drops) : many;
    bool repays =
        wanted && bytes < min64(device_free_bytes(device) / 4, device->limits.max_allocation);
    if (!sweeper->commons[0] && search->rule.measure != MEASURE_TFIDF &&
        (device->overrides.commons ? device->overrides.commons == FORCE_ON : repays))
        list_commons(sweeper);
    reserve_matches(sweeper,
                    min64((u64)(plan->survivors * 2) + device_width(device) * (u64)16 + MIB,
                          max64(work * device->tuning.tile_rows, 4096)));
}

static struct verify_side verify_side_of(const struct sweeper *sweeper,
                                         const struct prefix_index *index, u32 side)
{
    const struct search *search = sweeper->batcher->search;
    return (struct verify_side){index->corpus->sets.at, index->corpus->sets.quads,
                                sweeper->commons[is_self_join(search) ? 0 : side],
                                index->entries.sets, search->bases[side]};
}

static void verify_texts(struct sweeper *sweeper, struct sweep sweep, u32 count, bool once)
{
    const struct search *search = sweeper->batcher->search;
    struct workspace room = workspace_new(search->device, search->rule.measure, sweep.rows->corpus,
                                          sweep.columns->corpus, count);
    struct verify_side x = verify_side_of(sweeper, sweep.rows, sweep.side);
    struct verify_side y = verify_side_of(sweeper, sweep.columns, !sweep.side);
    if (x.commons)
        LAUNCH(search->device, keep_close_grams, count, .x = x, .y = y, .rule = search->rule,
               .skips = search->skips, .pairs = sweeper->batcher->matches.pairs, .count = count);
    bool same = sweep.rows == sweep.columns;
    if (once && sweep.rows->listing.cuts)
        FOR_RANGE(search->device, keep_first_meetings, 0, count, set_weight(sweep.rows->corpus),
                  .x = x, .y = y, .row_marks = sweep.rows->entries.remaining,
                  .column_marks = sweep.columns->entries.remaining,
                  .cuts = sweep.rows->listing.cuts, .same = same, .rule = search->rule,
                  .pairs = sweeper->batcher->matches.pairs);
    for (u32 first = 0; first < count; first += room.pairs)
        FOR_RANGE(search->device, verify_texts, first, min64(first + room.pairs, count),
                  room.weight, .x = x, .y = y, .same = same, .turned = sweep.side,
                  .rule = search->rule, .skips = search->skips,
                  .matches = sweeper->batcher->matches, .scratch = room.scratch,
                  .counters = sweeper->batcher->counters);
    buffer_free(search->device, &room.scratch.words);
}

static void verify_vectors(struct sweeper *sweeper, struct sweep sweep, u32 count, bool once)
{
    const struct search *search = sweeper->batcher->search;
    FOR_RANGE(search->device, verify_vectors, 0, count, set_weight(sweep.rows->corpus),
              .x = verify_side_of(sweeper, sweep.rows, sweep.side),
              .x_vectors = sweep.rows->corpus->vectors,
              .y = verify_side_of(sweeper, sweep.columns, !sweep.side),
              .y_vectors = sweep.columns->corpus->vectors,
              .x_positions = once ? sweep.rows->entries.remaining : NULL,
              .y_positions = sweep.columns->entries.remaining, .turned = sweep.side,
              .rule = search->rule, .skips = search->skips, .matches = sweeper->batcher->matches);
    FOR_ITEMS(search->device, settle_dots, count, .matches = sweeper->batcher->matches,
              .x = candidates_of(search, 0), .y = candidates_of(search, 1), .rule = search->rule,
              .counters = sweeper->batcher->counters);
}

/* Takes `count` pairs of entries. If `once`, each match counts only at its first common token. */
static void verify(struct sweeper *sweeper, struct sweep sweep, u32 count, bool once)
{
    const struct search *search = sweeper->batcher->search;
    struct entries rows = sweep.rows->entries;
    if (compares_texts(search->rule.measure))
        verify_texts(sweeper, sweep, count, once);
    else if (search->rule.measure == MEASURE_TFIDF)
        verify_vectors(sweeper, sweep, count, once);
    else
        FOR_RANGE(search->device, verify, 0, count, set_weight(sweep.rows->corpus),
                  .x = verify_side_of(sweeper, sweep.rows, sweep.side),
                  .y = verify_side_of(sweeper, sweep.columns, !sweep.side),
                  .keys = once ? rows.keys : NULL, .first_token = rows.first_token,
                  .rest = rows.rest, .first_common = sweeper->first_common, .turned = sweep.side,
                  .rule = search->rule, .skips = search->skips,
                  .matches = sweeper->batcher->matches, .counters = sweeper->batcher->counters);
}

struct sweeping {
    struct sweeper *sweeper;
    struct sweep sweep;
};

static void verify_survivors(void *context, u32 count)
{
    const struct sweeping *s = context;
    verify(s->sweeper, s->sweep, count, true);
}

void sweep_tiles(struct sweeper *sweeper, struct sweep sweep, const struct plan *plan, double from,
                 double to)
{
    struct sweeping sweeping = {sweeper, sweep};
    struct filter_job filter_job = {{.tiles = sweep.tiles,
                                     .row_signatures = sweep.rows->signatures,
                                     .row_slacks = sweep.rows->entries.slacks,
                                     .column_signatures = sweep.columns->signatures,
                                     .column_slacks = sweep.columns->entries.slacks},
                                    plan,
                                    verify_survivors,
                                    &sweeping};
    filter_tiles(sweeper->batcher, filter_job, from, to);
}

void sweep_seeds(struct sweeper *sweeper, struct sweep sweep, u32 stride, u32 round)
{
    struct device *device = sweeper->batcher->search->device;
    /* With about one for each set at a time, most later seeds are skipped already. */
    u32 most =
        reserve_matches(sweeper, max64(sweep.rows->corpus->sets.count, device_width(device)));
    u32 seeds = (u32)divide_up(sweep.tiles.rows, stride);
    for (u32 first = 0; first < seeds && batcher_goes_on(sweeper->batcher); first += most) {
        u32 count = (u32)min64(most, seeds - first);
        FOR_ITEMS(device, pick_seeds, count, .tiles = sweep.tiles, .first_seed = first,
                  .stride = stride, .round = round, .pairs = sweeper->batcher->matches.pairs);
        device_enter(device, PHASE_VERIFY);
        verify(sweeper, sweep, count, false);
        sweeper->batcher->search->tally->survivors += count;
        batcher_deliver(sweeper->batcher, count);
    }
}

void sweep_copies(struct sweeper *sweeper)
{
    const struct search *search = sweeper->batcher->search;
    struct sets sets = search->sides[0]->sets;
    u32 room = reserve_matches(sweeper, keeps_matches(search) ? sets.count : 1);
    u32 most = keeps_matches(search) ? room : sets.count;
    for (u32 first = 0; first < sets.count && batcher_goes_on(sweeper->batcher); first += most) {
        u32 count = (u32)min64(most, sets.count - first);
        FOR_ITEMS(search->device, verify_copies, count, .sets = sets,
                  .squares = search->sides[0]->vectors.squares, .first_set = first,
                  .rule = search->rule, .matches = sweeper->batcher->matches,
                  .counters = sweeper->batcher->counters);
        batcher_deliver(sweeper->batcher, count);
    }
}

void sweeper_free(struct sweeper *sweeper)
{
    BUFFERS_FREE(sweeper->batcher->search->device, &sweeper->commons[0], &sweeper->commons[1]);
}
