/* Reads the folded text, and writes to each token slot an id, or NONE. */
#include "corpus/spellings.cl"

/* For a CPU: writes ids for as long as the trigrams from `text` are ASCII and in their first place,
 * as most are, up to `most` of them. Returns how many. */
INLINE u32 take_known_trigrams(GLOBAL const u8 *text, u32 most, GLOBAL u32 *table, u32 mask,
                               GLOBAL u32 *ids)
{
    u32 three = text[0] << 8 | text[1] << 16;
    size_t count = 0;
    for (; count < most; count++) {
        three = three >> 8 | text[count + 2] << 16;
        u32 place = short_place(short_key(three, 3), mask);
        if (three & 0x808080 || PEEK(&table[place]) != short_key(three, 3))
            break;
        ids[count] = place;
    }
    return (u32)count;
}

/* For a CPU: the tokens whose places are being fetched. */
struct waiting {
    u32 count;
    struct {
        u32 slot;
        u32 start;
        u32 length;
        u32 place;
    } tokens[TOKENS_AHEAD];
};

INLINE void add_waiting(struct waiting *waiting, struct spellings known, u32 slot, u32 start,
                        u32 length)
{
    u32 place = first_place(known.table, known.text, start, length);
    FETCH(known.table.places + place);
    waiting->tokens[waiting->count].slot = slot;
    waiting->tokens[waiting->count].start = start;
    waiting->tokens[waiting->count].length = length;
    waiting->tokens[waiting->count++].place = place;
}

/* Writes their ids, and returns whether the table had room. */
INLINE bool find_waiting(struct waiting *waiting, struct spellings known, GLOBAL u32 *ids)
{
    u32 id = 0;
    ROLLED
    for (u32 i = 0; i < waiting->count && id != NONE; i++) {
        id = find_from(known, waiting->tokens[i].place, known.text, waiting->tokens[i].start,
                       waiting->tokens[i].length, true);
        ids[waiting->tokens[i].slot] = id;
    }
    waiting->count = 0;
    return id != NONE;
}

/* A GPU's items each write a run of ids, which is slow. So a group's first STAGED_SLOTS go through
 * local memory, with gaps that spread the runs over its banks. */
#define STAGED_SLOTS (GROUP == 1 ? 0 : GROUP * (SEGMENT + 2))

struct ids {
    GLOBAL u32 *tokens;
    LOCAL u32 *staged;
    u32 base; /* the first slot that is staged */
};

INLINE void put_id(struct ids ids, u32 slot, u32 id)
{
    u32 i = slot - ids.base;
    if (i < STAGED_SLOTS)
        ids.staged[i + i / 32] = id;
    else
        ids.tokens[slot] = id;
}

/* Writes the ids of the slots from `slot` up to `end_slot`, whose text starts at `at`. Returns
 * whether the table had room. */
INLINE bool tokenize_segment(struct spellings known, struct grammar grammar, struct slots slots,
                             u32 at, u32 slot, u32 end_slot, struct ids ids, GLOBAL uint2 *deferred,
                             GLOBAL u32 *status)
{
    GLOBAL const u8 *text = known.text;
    bool trigrams = grammar.split == SPLIT_GRAMS && grammar.length == 3 && grammar.spaces < 2;
    struct waiting waiting;
    waiting.count = 0;
    u32 starts[SHINGLE_STARTS];
    struct shingles list = {starts, 0, 0};
    for (; slot < end_slot; at++) {
        at = next_start(&list, text, at, grammar);
        if (GROUP == 1 && trigrams) {
            u32 taken = take_known_trigrams(text + at, end_slot - slot - 1, known.table.places,
                                            known.table.mask, ids.tokens + slot);
            slot += taken;
            at += taken;
        }
        u32 id;
        u32 three = trigrams ? text[at] | text[at + 1] << 8 | text[at + 2] << 16 : NONE;
        if (!(three & 0x808080)) {
            id = find_short(known.table, short_key(three, 3), true);
        } else if (trigrams && text[at + 2] == END_OF_RECORD && text[at - 1] != END_OF_RECORD) {
            /* The usual end of a record, a letter and a space, in one step. */
            put_id(ids, slot++, NONE);
            if (slot < end_slot && text[at + 1] == ' ') {
                put_id(ids, slot++, NONE);
                at += 2;
            }
            continue;
        } else {
            u32 start = grammar.split == SPLIT_INTS ? integer_start(text, at) : at;
            if (start == NONE)
                atomic_max(&status[STATUS_BAD_INTEGER], ~owner(slots.starts, slots.records, slot));
            u32 length = start == NONE ? 0 : next_length(&list, text, start, grammar, LONG_WALK);
            if (length == NONE)
                defer_long(deferred, status, slot, start);
            if (length == 0 || length == NONE) {
                put_id(ids, slot++, NONE);
                continue;
            }
            if (GROUP == 1 && length > 3) {
                if (waiting.count == TOKENS_AHEAD && !find_waiting(&waiting, known, ids.tokens))
                    return false;
                add_waiting(&waiting, known, slot++, start, length);
                continue;
            }
            id = find_text(known, text, start, length, true);
        }
        if (id == NONE)
            return false;
        put_id(ids, slot++, id);
    }
    return find_waiting(&waiting, known, ids.tokens);
}

/* Takes the segments and offsets of fold_write. Sets STATUS_TABLE_FULL if it needs a larger one. */
KERNEL tokenize(RANGE, struct spellings known, GLOBAL const u64 *offsets, u32 segments,
                struct grammar grammar, struct slots slots, GLOBAL uint2 *deferred,
                GLOBAL u32 *status)
{
    LOCAL u32 staged[STAGED_SLOTS + STAGED_SLOTS / 32 + 1];
    FOR_EACH_GROUP (k) {
        struct ids ids = {slots.tokens, staged, first_slot(offsets, segments, k * GROUP)};
        u32 end = min((k + 1) * GROUP, segments);
        u32 count = min(first_slot(offsets, segments, end) - ids.base, (u32)STAGED_SLOTS);
        u32 segment = k * GROUP + LOCAL_ID;
        if (segment < end &&
            !tokenize_segment(known, grammar, slots, first_folded_byte(offsets, segment),
                              first_slot(offsets, segments, segment),
                              first_slot(offsets, segments, segment + 1), ids, deferred, status))
            atomic_or(&status[STATUS_TABLE_FULL], 1U);
        SYNC();
        for (u32 i = LOCAL_ID; i < count; i += GROUP)
            ids.tokens[ids.base + i] = staged[i + i / 32];
        SYNC();
    }
}

/* Writes STATUS_LONGEST. */
KERNEL find_longest(RANGE, GLOBAL const u32 *slot_starts, GLOBAL u32 *status)
{
    u32 longest = 0;
    FOR_EACH (r)
        longest = max(longest, slot_starts[r + 1] - slot_starts[r]);
    raise_to(&status[STATUS_LONGEST], longest);
}
