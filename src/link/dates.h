/* Reads a folded value that is nothing but a date, so that its spellings can meet. */
#ifndef SSJOIN_LINK_DATES_H
#define SSJOIN_LINK_DATES_H

#include "corpus/source.h"

#define DATE_DIGITS 8

struct date {
    u32 year;
    u32 month;
    u32 day;
    bool is_ambiguous; /* the year came last; `day` is the first number and `month` the second */
};

/* Takes 1990 3 5, 19900305, 5 3 1990, 5 3 90, 5 march 1990 and mar 5th 1990, with or without a time
 * of midnight. A month or day may be out of range, so that a typo leaves the rest comparable. */
bool date_read(struct excerpt text, struct date *date);

static inline bool date_is_possible(struct date date)
{
    return date.month && date.day && min64(date.month, date.day) <= 12 &&
           max64(date.month, date.day) <= 31;
}

enum date_order {
    DAY_FIRST,
    MONTH_FIRST,
    EITHER_FIRST /* so all dates are written with the smaller number before the larger */
};

void date_write(struct date date, enum date_order order, u8 digits[DATE_DIGITS]);

#endif
