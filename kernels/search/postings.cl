/* Builds postings, and finds each query's range of them. */
#include "search/panels.cl"

/* Keys that order sets by norm. */
KERNEL list_norms(RANGE, GLOBAL const struct amount *squares, GLOBAL u32 *keys)
{
    FOR_EACH (s)
        keys[s] = as_uint(squares[s].value);
}

KERNEL count_postings(RANGE, struct sets sets, GLOBAL const u32 *order, GLOBAL u32 *counts)
{
    FOR_EACH (position)
        counts[position] = sets.at[order[position]].size - sets.at[order[position]].unshared;
}

/* Writes each position's profile. */
KERNEL describe_positions(RANGE, struct vectors vectors, struct postings postings)
{
    FOR_EACH (position) {
        u32 s = postings.sets[position];
        u32 at = vectors.starts[s];
        u32 end = vectors.starts[s + 1];
        float norm = vectors.squares[s].value;
        GLOBAL struct profile *profile = postings.profiles + position;
        profile->norm = norm;
#if GROUP == 1
        for (u32 i = 0; i < TAIL_LEVELS; i++)
            profile->tails[i] = 0;
        for (; end > at && vectors.tokens[end - 1] >= postings.first_skipped; end--) {
            u32 bit = vectors.tokens[end - 1] % PROFILE_BITS;
            profile->tails[bit / 8] |= 1 << bit % 8;
        }
#else
        ROLLED
        for (u32 level = TAIL_LEVELS; level-- > 0;) {
            if (level < TAIL_LEVELS - 1)
                at = lower_bound_from(vectors.tokens, at, end,
                                      sub_sat(postings.tokens, (u32)FIRST_TAIL << level));
            float tail = at < end ? vectors.tails[at] / norm * TAIL_SCALE + 1 : 0;
            profile->tails[level] = (u8)min(tail, (float)TAIL_SCALE);
        }
#endif
    }
}

KERNEL measure_stretches(RANGE, struct postings postings)
{
    u32 size = stretch_size(postings.wide);
    FOR_EACH (stretch) {
        float2 norms = (float2)(MAXFLOAT, 0);
        ROLLED
        for (u32 i = stretch * size; i < min((stretch + 1) * size, postings.count); i++) {
            float norm = postings.profiles[i].norm;
            norms = (float2)(min(norms.x, norm), max(norms.y, norm));
        }
        postings.stretch_norms[stretch] = norms;
    }
}

KERNEL measure_panels(RANGE, struct postings postings)
{
    FOR_EACH (panel) {
        float2 norms = (float2)(MAXFLOAT, 0);
        for (u32 i = 0; i < STRETCHES; i++) {
            float2 more = postings.stretch_norms[panel * STRETCHES + i];
            norms = (float2)(min(norms.x, more.x), max(norms.y, more.y));
        }
        postings.panel_norms[panel] = norms;
    }
}

/* Takes the scan of the positions' counts. Writes each posting's token and position. */
KERNEL list_postings(RANGE, struct sets sets, GLOBAL const u32 *order, GLOBAL const u32 *starts,
                     GLOBAL u32 *keys, GLOBAL u32 *positions)
{
    u32 position = 0;
    FOR_EACH (i) {
        position = lower_bound_from(starts, position, sets.count, i + 1) - 1;
        struct set set = sets.at[order[position]];
        GLOBAL const u32 *tokens = (GLOBAL const u32 *)(sets.quads + set.start);
        keys[i] = tokens[set.unshared + i - starts[position]] - FIRST_RANK;
        positions[i] = position;
    }
}

INLINE u16 place_of(const struct postings *postings, u32 i)
{
    u32 half_word = (postings->positions[i] << postings->wide) % (2 * PANEL_WORDS);
    u32 word = word_place(half_word / 2 / STRETCH_WORDS, half_word / 2 % STRETCH_WORDS);
    return (u16)(4 * word + 2 * (half_word % 2));
}

KERNEL place_postings(RANGE, struct postings postings)
{
    FOR_EACH (i)
        postings.places[i] = place_of(&postings, i);
}

/* How many copies come before posting i, up to two. */
INLINE u32 earlier_copies(GLOBAL const u32 *positions, u32 start, u32 i)
{
    return (i > start && positions[i] == positions[i - 1]) +
           (i > start + 1 && positions[i] == positions[i - 2]);
}

/* Brings the repeats among a token's places in a panel, which begin at `start`, to the front. */
INLINE void split_list(const struct postings *postings, u32 token, u32 panel, u32 start)
{
    u32 end = lower_bound_from(postings->positions, start, postings->starts[token + 1],
                               (panel + 1) * panel_size(postings->wide));
    u32 next[3] = {start, start, start};
    for (u32 i = start; i < end; i++) {
        u32 earlier = earlier_copies(postings->positions, start, i);
        next[0] += earlier > 0;
        next[1] += earlier > 1;
    }
    vstore2((uint2)(next[0], next[1]), 0, repeat_ends(postings, token, panel));
    GLOBAL ushort16 *masks = token >= postings->first_masked ? masks_of(postings, token, panel) : 0;
    for (u32 i = 0; masks && i < STRETCHES; i++)
        masks[i] = 0xFFFF;
    for (u32 i = start; i < end; i++) {
        u16 place = place_of(postings, i);
        u32 sum = place / 2;
        postings->places[next[earlier_copies(postings->positions, start, i)]++] = place;
        if (masks)
            ((GLOBAL u16 *)(masks + sum / stretch_size(false)))[sum % 16] &=
                ~(1U << sum % stretch_size(false) / 16);
    }
}

KERNEL fill_directory(RANGE, struct postings postings)
{
    FOR_EACH (i) {
        u32 token = postings.first_listed + i / (postings.panels + 1);
        u32 panel = i % (postings.panels + 1);
        u32 start = lower_bound(postings.positions, postings.starts[token],
                                postings.starts[token + 1], panel * panel_size(postings.wide));
        postings.directory[i] = start;
        if (GROUP == 1 && token >= postings.first_split && panel < postings.panels)
            split_list(&postings, token, panel, start);
    }
}

/* The queries are the postings' own sets if they are the `same`. With `once`, each then takes only
 * the positions up to its own. */
KERNEL find_query_ranges(RANGE, struct sets queries, GLOBAL const struct amount *squares,
                         struct sets partners, struct postings postings, u32 same, u32 once,
                         GLOBAL struct query_range *ranges)
{
    FOR_EACH (i) {
        struct query_range range = {same ? postings.sets[i] : i, 0, partners.count, i};
        if (queries.blocks) {
            u32 block = queries.blocks[range.set];
            range.low = lower_bound(partners.blocks, 0, partners.count, block);
            range.high = lower_bound(partners.blocks, range.low, partners.count, block + 1);
        }
        if (!same) {
            range.home = range.low;
            for (u32 count = range.high - range.low; count > 1; count -= count / 2)
                if (postings.profiles[range.home + count / 2].norm <= squares[i].value)
                    range.home += count / 2;
        }
        range.high = same && once ? i + 1 : range.high;
        ranges[i] = range;
    }
}
