-- usage: luajit query.lua FILE KEY...
-- Looks the keys up in a saved filter, and then the IDs from -5,000 to 4,999.
local ffi = require("ffi")

ffi.cdef([[
typedef struct BloomFilter { struct BloomFilterImpl *impl; } BloomFilter;
const char *BloomStatusMessage(int32_t status);
int32_t BloomFilterLoad(BloomFilter *bf, const char *path);
void BloomFilterDestroy(BloomFilter *bf);
int BloomFilterIsExistText(const BloomFilter *bf, const char *text, size_t size);
int32_t BloomFilterIsExistManyI64(const BloomFilter *bf, const int64_t *keys, size_t count,
                                  uint8_t *results);
char *strerror(int number);
]])
local lib = ffi.load("libbloomkit.so.1")

local BLOOM_IO_ERROR = 17
local function check(status)
  if status == BLOOM_IO_ERROR then error(ffi.string(ffi.C.strerror(ffi.errno())), 2) end
  if status ~= 0 then error(ffi.string(lib.BloomStatusMessage(status)), 2) end
end

-- The finalizer refers to lib, which keeps the library loaded for as long as the filter lives.
local filter = ffi.gc(ffi.new("BloomFilter"), function(bf) lib.BloomFilterDestroy(bf) end)
check(lib.BloomFilterLoad(filter, arg[1]))

for i = 2, #arg do
  local found = lib.BloomFilterIsExistText(filter, arg[i], #arg[i]) ~= 0
  print(arg[i] .. (found and ": present" or ": absent"))
end

local count = 10000
local ids, found = ffi.new("int64_t[?]", count), ffi.new("uint8_t[?]", count)
for i = 0, count - 1 do ids[i] = i - 5000 end
check(lib.BloomFilterIsExistManyI64(filter, ids, count, found))

local present = 0
for i = 0, count - 1 do present = present + found[i] end
print("IDs present: " .. present)
