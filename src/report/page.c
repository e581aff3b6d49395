#include "report/page.h"

#include <string.h>

void page_write(struct text *page, const struct text *json)
{
    page->failed |= json->failed;
    text_format(page, "%s", (const char *)page_head);
    /* Only in a string can JSON have a <, which could end the script that holds it. */
    for (const char *at = json->failed ? "" : json->bytes; *at;) {
        size_t length = strcspn(at, "<");
        text_add(page, at, length);
        text_format(page, "%s", at[length] ? "\\u003c" : "");
        at += length + (at[length] != '\0');
    }
    text_format(page, "%s", (const char *)page_tail);
}
