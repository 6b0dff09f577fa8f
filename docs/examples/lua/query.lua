-- usage: luajit query.lua FILE WORD...
-- Looks the words up in a saved filter, and then the IDs below 10,000.
local ffi = require("ffi")

ffi.cdef([[
typedef struct BloomFilter { struct BloomFilterImpl *impl; } BloomFilter;
const char *BloomStatusMessage(int32_t status);
int32_t BloomFilterLoad(BloomFilter *bf, const char *path);
void BloomFilterDestroy(BloomFilter *bf);
int BloomFilterIsExist(const BloomFilter *bf, const char *str);
int32_t BloomFilterIsExistManyU64(const BloomFilter *bf, const uint64_t *keys, size_t count,
                                  uint8_t *results);
]])
local lib = ffi.load("libbloomkit.so.1")

local function check(status)
  if status ~= 0 then error(ffi.string(lib.BloomStatusMessage(status)), 2) end
end

-- The finalizer refers to lib, which keeps the library loaded for as long as the filter lives.
local filter = ffi.gc(ffi.new("BloomFilter"), function(bf) lib.BloomFilterDestroy(bf) end)
check(lib.BloomFilterLoad(filter, arg[1]))

for i = 2, #arg do
  local found = lib.BloomFilterIsExist(filter, arg[i]) ~= 0
  print(arg[i] .. (found and ": present" or ": absent"))
end

local count = 10000
local ids, found = ffi.new("uint64_t[?]", count), ffi.new("uint8_t[?]", count)
for i = 0, count - 1 do ids[i] = i end
check(lib.BloomFilterIsExistManyU64(filter, ids, count, found))

local present = 0
for i = 0, count - 1 do present = present + found[i] end
print("IDs present: " .. present)
