#include "cell.h"

struct span name_of_cell(const struct cell *cell, char buffer[NAME_MAX_SIZE])
{
    struct span text = {cell->bytes, cell->size};
    if (!cell->decode || cell->size > NAME_MAX_SIZE)
        return text;
    return (struct span){buffer, (size_t)(cell->decode(text, buffer) - buffer)};
}

size_t name_find(const struct cell *names, size_t width, struct span name, size_t *column)
{
    enum name_match best = NAME_ALIKE;
    size_t count = 0;
    for (size_t i = width; i-- > 0;) {
        char buffer[NAME_MAX_SIZE];
        enum name_match match = name_compare(name_of_cell(&names[i], buffer), name);
        if (match >= best) {
            count = match > best ? 1 : count + 1;
            best = match;
            *column = i;
        }
    }
    return count;
}
