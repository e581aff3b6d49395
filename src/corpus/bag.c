#include "corpus/bag.h"

#include <stdlib.h>

#include "base/store.h"

#define FEW_TOKENS 128
#define PLACES_PER_TOKEN 4 /* as bag_add expects */

bool bag_reserve(struct bag *bag, u64 count)
{
    u64 places = PLACES_PER_TOKEN * power_of_two_up(count);
    if (count >= NONE / 2 ||
        !array_reserve(&bag->tokens, &bag->capacity, places / PLACES_PER_TOKEN,
                       sizeof *bag->tokens) ||
        !array_reserve(&bag->places, &bag->place_capacity, places, sizeof *bag->places))
        return false;
    memset(bag->places, 0, places * sizeof *bag->places);
    bag->shift = 65 - bit_length(places);
    for (u32 i = 0; i < bag->count; i++)
        *bag_place(bag, bag_spelling(bag, i)) = i + 1;
    return true;
}

bool bag_clear(struct bag *bag)
{
    bag->count = 0;
    bag->bytes.length = 0;
    return bag_reserve(bag, FEW_TOKENS);
}

void bag_free(struct bag *bag)
{
    free(bag->tokens);
    free(bag->places);
    free(bag->bytes.bytes);
    *bag = (struct bag){0};
}
