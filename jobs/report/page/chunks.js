// Loading the chunks that chunks.py writes: from the page itself, or from the site's folder.

const chunks = new Map();
const delivered = new Map();
// A site's chunk is a script that calls this.
window.polydriftChunk = (name, packed) => delivered.set(name, packed);

const chunkPolicy = { createScriptURL: (name) => `${data.folder}/${name}.js` };
const chunkAddresses = window.trustedTypes?.createPolicy("chunks", chunkPolicy) ?? chunkPolicy;

class MissingChunk extends Error {}

async function packedChunk(name) {
  if (data.chunks) return data.chunks[name];
  const script = document.createElement("script");
  script.src = chunkAddresses.createScriptURL(name);
  await new Promise((resolve) => {
    script.onload = script.onerror = resolve;
    document.head.append(script);
  });
  script.remove();
  const packed = delivered.get(name);
  if (!delivered.delete(name)) throw new MissingChunk(`${data.folder}/${name}.js`);
  return packed;
}

function unpacked(packed) {
  const binary = atob(packed);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  const inflated = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Response(inflated).json();
}

/** A chunk's data, as `prepare` leaves it. One that failed to load is asked for again. */
function loadChunk(name, prepare = (value) => value) {
  if (!chunks.has(name)) {
    chunks.set(name, packedChunk(name).then(unpacked).then(prepare));
    chunks.get(name).catch(() => chunks.delete(name));
  }
  return chunks.get(name);
}

/** As `bucket_of` in shuffle.py: a CRC-32, spread by Knuth's multiplier. */
function shardOf(docId) {
  let crc = ~0;
  for (const byte of new TextEncoder().encode(docId)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return (BigInt(Math.imul(~crc, 2654435761) >>> 0) * BigInt(data.n_shards)) >> 32n;
}

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof MissingChunk)) return;
  event.preventDefault();
  byId("missing-file").textContent = event.reason.message;
  byId("missing").hidden = false;
});
