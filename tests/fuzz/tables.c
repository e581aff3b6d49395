/* Archives, encodings, plain lines, CSV and TSV. */
#include "reading.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const enum file_format formats[] = {FORMAT_UNKNOWN, FORMAT_LINES, FORMAT_CSV,
                                               FORMAT_TSV};
    if (size > 0)
        fuzz_reading(data, size, formats[data[0] >> 5 & 3]);
    return 0;
}
