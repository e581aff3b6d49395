/* What the benchmark's small programs share. They end the process on any failure. */
#ifndef BENCH_COMMON_H
#define BENCH_COMMON_H

#include <stddef.h>
#include <stdint.h>

typedef struct byte_span {
    const char *bytes;
    size_t length;
} span;

_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void die_with_usage(const char *usage);

/* Zeroed, and never NULL. */
void *allocate(size_t count, size_t size);

/* Returns `items`, moved if need be, with room for at least `needed` items. */
void *reserve(void *items, size_t *capacity, size_t needed, size_t size);

span map_file(const char *path);
void unmap_file(span file);

/* Cuts the first line off `rest`, and returns it without its line feed. */
span take_line(span *rest);

/* `what` names the argument in the message. */
uint64_t parse_number(const char *text, const char *what);

unsigned processor_count(void);

/* Runs `work(argument)` on `threads` threads at once, and waits for them all. */
void run_threads(unsigned threads, void *(*work)(void *), void *argument);

/* The finalizer of SplitMix64: a bijection in which every bit depends on every other. */
static inline uint64_t mix(uint64_t x)
{
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

/* Advances `state`, and returns a number from 0 to bound - 1. */
static inline uint32_t random_below(uint64_t *state, uint32_t bound)
{
    *state += 0x9e3779b97f4a7c15U;
    return (uint32_t)(((mix(*state) >> 32) * bound) >> 32);
}

#endif
