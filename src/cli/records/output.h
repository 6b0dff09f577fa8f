// Standard output. Nothing is held back, so lines in a live pipe go out as they come.
#pragma once

#include <string_view>

#include "records/record_batch.h"

namespace bloomkit::cli {

// Waits until some of the text can be written, and returns how much that was.
size_t PrintSome(std::string_view text);

void Print(std::string_view text);

// The records whose answer is `wanted`, end to end in `room`.
std::string_view Gather(const RecordBatch &batch, uint8_t wanted, Buffer &room);

// Prints the batch's header, and the records that Gather gives.
void PrintRecords(const RecordBatch &batch, uint8_t wanted, Buffer &room);

}  // namespace bloomkit::cli
