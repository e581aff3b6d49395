/* For text that would keep one work-item busy for long: tokens, and runs of dropped characters, of
 * more than LONG_WALK bytes. */
#include "corpus/spellings.cl"

#define STRETCH 64 /* bytes for a work-item between two barriers */

/* Flags each segment in which a record starts, or a character that folding keeps. */
KERNEL flag_kept(RANGE, struct raw_text raw, GLOBAL const u32 *table, u32 variant,
                 GLOBAL u32 *flags)
{
    FOR_EACH (segment) {
        u32 r = record_at(raw, (segment + 1) * SEGMENT - 1);
        u32 end = record_end(raw, r);
        bool kept = raw.starts[r] + r >= segment * SEGMENT;
        for (u32 at = segment * SEGMENT - r; !kept && at < min(end, (segment + 1) * SEGMENT - r);
             at++)
            kept = !is_continuation(raw.bytes[at]) &&
                   last_folded(raw.bytes, at, end, table, variant) != NONE;
        flags[segment] = kept;
    }
}

enum {
    FIND_SPACE,
    FIND_NOT_ZERO,
    FIND_DIFFERENCE
};

/* Every item of the group gets the first i below `limit` at which x has what is wanted, or `limit`.
 */
INLINE u32 find_first(u32 wanted, GLOBAL const u8 *x, GLOBAL const u8 *y, u32 limit,
                      LOCAL u32 *shared)
{
    u32 found = limit;
    if (LOCAL_ID == 0)
        *shared = limit;
    SYNC();
    for (u32 base = 0; base < found; base += GROUP * STRETCH) {
        /* With no early exit, the loads overlap. */
        u32 mine = limit;
#pragma unroll 16
        for (u32 k = STRETCH; k-- > 0;) {
            u32 i = min(base + k * GROUP + LOCAL_ID, limit - 1);
            u32 other = wanted == FIND_SPACE ? ' ' : wanted == FIND_NOT_ZERO ? '0' : y[i];
            mine = (x[i] == other) == (wanted == FIND_SPACE) ? i : mine;
        }
        if (mine < limit)
            LOCAL_MIN(shared, mine);
        SYNC();
        found = *shared;
        SYNC();
    }
    SYNC();
    return found;
}

/* Every item gets the sum of all items' values. */
INLINE u32 add_up(u32 value, LOCAL u32 *shared)
{
    if (LOCAL_ID == 0)
        *shared = 0;
    SYNC();
    LOCAL_ADD(shared, value);
    SYNC();
    value = *shared;
    SYNC();
    return value;
}

/* shingle_length, by a whole group. */
INLINE u32 measure_long(GLOBAL const u8 *text, u32 size, u32 at, u32 words, LOCAL u32 *shared)
{
    u32 end = at;
    u32 found = 0;
    for (; found < words && text[end] != END_OF_RECORD; found++)
        end += find_first(FIND_SPACE, text + end, text, size - end, shared) + 1;
    return found == words ? end - at : text[at - 2] == END_OF_RECORD ? end + 1 - at : 0;
}

/* find_text, by a whole group. */
INLINE u32 find_long(struct spellings known, GLOBAL const u8 *text, u32 start, u32 length,
                     bool insert, LOCAL u32 *shared)
{
    struct table table = known.table;
    u32 hash = 0;
#pragma unroll 16
    for (u32 i = LOCAL_ID; i < length; i += GROUP)
        hash += mix_bits(i * 0x9E3779B1U + text[start + i]);
    u32 place = add_up(hash, shared) & table.mask;
    u32 id = NONE;
    u32 other = NONE;
    for (u32 step = 1; length && step <= table.probes && id == NONE && other; step++) {
        GLOBAL u32 *holder = &table.places[place];
        other = add_up(LOCAL_ID ? 0 : insert ? claim(holder, start) : *holder, shared);
        bool spelled = other && !(other & SHORT_TOKEN) && length <= known.size - other;
        if (find_first(FIND_DIFFERENCE, text + start, known.text + (spelled ? other : 0),
                       spelled ? length : 0, shared) == length)
            id = place;
        if (id != NONE && insert && LOCAL_ID == 0)
            atomic_min(holder, start);
        place = (place + step) & table.mask;
    }
    return id;
}

/* A group takes each deferred token of `text`, and writes its id in `known` to `ids`. With
 * `slot_starts`, those are the token slots and it inserts; else it only looks up. */
KERNEL find_long_tokens(RANGE, GLOBAL const uint2 *deferred, GLOBAL const u8 *text, u32 size,
                        struct grammar grammar, struct spellings known,
                        OPTIONAL GLOBAL const u32 *slot_starts, u32 records, GLOBAL u32 *ids,
                        GLOBAL u32 *status)
{
    LOCAL u32 shared;
    bool integers = grammar.split == SPLIT_INTS;
    FOR_EACH_GROUP (k) {
        u32 index = deferred[k].x;
        u32 start = deferred[k].y;
        u32 length = measure_long(text, size, start, integers ? 0 : grammar.length, &shared);
        u32 id = find_long(known, text, start, length, slot_starts != 0, &shared);
        /* An integer is short but for its leading zeros. */
        start += find_first(FIND_NOT_ZERO, text + start + 1, text, integers ? size - start - 1 : 0,
                            &shared);
        if (LOCAL_ID == 0 && integers) {
            start = integer_start(text, start);
            if (start == NONE)
                atomic_max(&status[STATUS_BAD_INTEGER], ~owner(slot_starts, records, index));
            length = start == NONE ? 0 : shingle_length(text, start, 1, LONG_WALK);
            id = length ? find_text(known, text, start, length, true) : NONE;
        }
        if (LOCAL_ID == 0)
            ids[index] = id;
        if (LOCAL_ID == 0 && slot_starts && length && id == NONE)
            atomic_or(&status[STATUS_TABLE_FULL], 1U);
        SYNC();
    }
}
