#include "query/query.h"

#define POOL_ROWS 16384

struct pool *query_pool(ssjoin_query *query, u64 rows)
{
    if (!query->pool && rows >= POOL_ROWS)
        query->pool = pool_create(POOL_MAX_THREADS);
    return query->pool;
}

static void trim(const void *user)
{
    ssjoin_query *query = (ssjoin_query *)user;
    for (u32 side = 0; side < 2; side++)
        if (query->sides[side].table.trim)
            query->sides[side].table.trim(query->sides[side].table.user);
    store_trim(&query->store);
}

struct paging query_paging(const ssjoin_query *query, bool is_scattered)
{
    bool is_paged =
        query->sides[0].table.trim || query->sides[1].table.trim || store_trims(&query->store);
    return (struct paging){is_paged ? trim : NULL, query,
                           max64(query->store.window / 4, STORE_STRIDE), is_scattered};
}

bool query_progress(ssjoin_query *query, const char *phase)
{
    const ssjoin_client *client = &query->client;
    if (query->is_cancelled ||
        (client->on_progress && client->on_progress(client->user, &(ssjoin_progress){phase, 0})))
        error_set(&query->error, SSJOIN_CANCELLED, "cancelled");
    return query_ok(query);
}
