/* Tells a field that only numbers its rows, such as an id that the user did not name as one. */
#ifndef SSJOIN_LINK_IDENTIFIERS_H
#define SSJOIN_LINK_IDENTIFIERS_H

#include "link/task.h"

enum identifier {
    NO_IDENTIFIER,
    UNIQUE_CODES,    /* no two rows share one */
    UNIQUE_CONTACTS, /* likewise, but they may be phone numbers or email addresses */
    COUNTER          /* unique, and with few gaps, so any number meets one by chance */
};

bool is_email_address(struct excerpt value);

enum identifier find_identifier(const struct link_task *task, const ssjoin_column *field, u64 rows);

#endif
