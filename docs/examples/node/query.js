// usage: npm install koffi && node query.js FILE KEY...
// Looks the keys up in a saved filter, and then the IDs from -5,000 to 4,999.
const koffi = require("koffi");
const { getSystemErrorMap } = require("node:util");

const BLOOM_IO_ERROR = 17;
const library = koffi.load("libbloomkit.so.1");
const statusMessage = library.func("const char *BloomStatusMessage(int32_t status)");
const load = library.func("int32_t BloomFilterLoad(void *bf, const char *path)");
const destroy = library.func("void BloomFilterDestroy(void *bf)");
const hasText = library.func("int BloomFilterIsExistText(void *bf, const char *text, size_t size)");
const hasIds = library.func(
  "int32_t BloomFilterIsExistManyI64(void *bf, const int64_t *keys, size_t count, uint8_t *results)",
);

function check(status) {
  if (status === BLOOM_IO_ERROR) throw new Error(getSystemErrorMap().get(-koffi.errno())[1]);
  if (status !== 0) throw new Error(statusMessage(status));
}

const [path, ...keys] = process.argv.slice(2);
const filter = Buffer.alloc(koffi.sizeof("void *")); // a handle is a struct of one pointer
check(load(filter, path));

for (const key of keys) {
  const found = hasText(filter, key, Buffer.byteLength(key)); // the size is in bytes of UTF-8
  console.log(`${key}: ${found ? "present" : "absent"}`);
}

const ids = BigInt64Array.from({ length: 10000 }, (_, i) => BigInt(i - 5000));
const found = new Uint8Array(ids.length);
check(hasIds(filter, ids, ids.length, found));
console.log(`IDs present: ${found.reduce((sum, answer) => sum + answer, 0)}`);
destroy(filter);
