/* For a CPU: 32 bytes of text at once, as four lanes of eight. A *flag* is a byte's high bit. */
#include "corpus/spelling.h"

#define LANE_BYTES 32U
#define FLAGS (0x80 * EACH_BYTE)

struct __attribute__((packed, may_alias)) loose_lanes {
    ulong4 lanes;
};

__constant u64 lane_masks[16] = {~0UL, ~0UL, ~0UL, ~0UL, ~0UL, ~0UL, ~0UL, ~0UL};

INLINE ulong4 load_lanes(GLOBAL const u8 *text)
{
    return ((GLOBAL const struct loose_lanes *)text)->lanes;
}

/* All bits of the first `count` bytes, which may be from -32 to 64. */
INLINE ulong4 first_bytes(int count)
{
    return ((__constant struct loose_lanes *)((__constant u8 *)lane_masks + 64 - count))->lanes;
}

INLINE ulong4 flag_equal(ulong4 bytes, u32 byte)
{
    return FLAG_ZEROS(bytes ^ byte * EACH_BYTE);
}

/* All bits of the flagged bytes. */
INLINE ulong4 flagged_bytes(ulong4 flags)
{
    return (flags << 1) - (flags >> 7);
}

INLINE bool has_bits(ulong4 lanes)
{
    ulong2 half_or = lanes.lo | lanes.hi;
    return (half_or.x | half_or.y) != 0;
}

INLINE u64 add_lanes(ulong4 lanes)
{
    ulong2 sums = lanes.lo + lanes.hi;
    return sums.x + sums.y;
}

INLINE u32 count_flags(ulong4 flags)
{
    return (u32)(add_lanes(flags >> 7) * EACH_BYTE >> 56);
}

/* Bit i is the flag of byte i. */
INLINE u32 flag_bits(ulong4 flags)
{
    flags |= flags << 7;
    flags |= flags << 14;
    flags |= flags << 28;
    return (u32)add_lanes(flags >> 56 << (ulong4)(0, 8, 16, 24));
}
