#ifndef SSJOIN_DUCKDB_STATEMENT_H
#define SSJOIN_DUCKDB_STATEMENT_H

#include "duckdb/api.h"

/* (call): the SELECT that a macro's call comes to. */
bool sql_statement(struct scalar_call *scalar);

#endif
