// node-redis's own calls, against the server on a port, in RESP 2 or 3.
const assert = require('node:assert/strict');
const { createClient, RESP_TYPES } = require('redis');

async function main(port, RESP) {
  const client = await createClient({ socket: { host: '127.0.0.1', port }, RESP }).connect();
  const { bf } = client;
  assert.equal(await bf.reserve('f', 0.001, 1000, { EXPANSION: 4 }), 'OK');
  await assert.rejects(bf.reserve('f', 0.001, 1000), /item exists/);
  assert.equal(await bf.add('f', 'a'), true);
  assert.deepEqual(await bf.mAdd('f', ['a', 'b']), [false, true]);
  assert.deepEqual(await bf.insert('g', ['a'], { CAPACITY: 10, NONSCALING: true }), [true]);
  assert.equal(await bf.exists('f', 'b'), true);
  assert.equal(await bf.card('f'), 2);
  const info = await bf.info('f');
  assert.deepEqual([info.Capacity, info['Number of items inserted']], [1000, 2]);
  assert.deepEqual(await client.multi().bf.add('f', 'c').bf.exists('f', 'z').exec(), [true, false]);

  const binary = client.withTypeMapping({ [RESP_TYPES.BLOB_STRING]: Buffer });
  for (let at = 0; ; ) {
    const { iterator, chunk } = await binary.bf.scanDump('f', at);
    if (iterator === 0) break;
    await bf.loadChunk('copy', iterator, chunk);
    at = iterator;
  }
  assert.deepEqual(await bf.mExists('copy', ['a', 'c', 'z']), [true, true, false]);
  await client.close();
}

main(Number(process.argv[2]), Number(process.argv[3])).catch((error) => {
  console.error(error);
  process.exit(1);
});
