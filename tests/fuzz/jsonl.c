/* JSON Lines. */
#include "reading.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reading(data, size, FORMAT_JSONL);
    return 0;
}
