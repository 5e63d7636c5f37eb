// Usage: import-model.ts NAME HUGGING_FACE_REPOSITORY [QUANTIZATION]
// Imports a safetensors model into the Ollama at OLLAMA_HOST, unless it is there already.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Ollama } from "ollama";

const MODEL_FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"];
const POOLING_FILES = ["modules.json", "1_Pooling/config.json"];

const [name, repository, quantize] = process.argv.slice(2);
if (!name || !repository || !process.env.OLLAMA_HOST) {
  throw new Error("usage: OLLAMA_HOST=HOST:PORT import-model.ts NAME REPOSITORY [QUANTIZATION]");
}
const host = `http://${process.env.OLLAMA_HOST}`;
const ollama = new Ollama({ host });

/** Copies one file from Hugging Face into Ollama's blob store, and returns its digest. */
async function transfer(file: string, scratch: string): Promise<string> {
  const url = `https://huggingface.co/${repository}/resolve/main/${file}`;
  await Bun.$`curl --fail --silent --show-error --location --retry 3 --output ${scratch} ${url}`;
  const hasher = new Bun.CryptoHasher("sha256");
  for await (const piece of Bun.file(scratch).stream()) hasher.update(piece);
  const digest = `sha256:${hasher.digest("hex")}`;
  const upload = await fetch(`${host}/api/blobs/${digest}`, { method: "POST", body: Bun.file(scratch) });
  if (!upload.ok) throw new Error(`Ollama refused ${file}: ${await upload.text()}`);
  return digest;
}

const { models } = await ollama.list();
if (!models.some((model) => model.name === `${name}:latest`)) {
  console.error(`Importing ${repository} as ${name}`);
  const folder = mkdtempSync(join(tmpdir(), "ultragit-model-"));
  try {
    // Through the API, because `ollama create` flattens paths and the pooling's config.json replaces the model's.
    const paths = repository.startsWith("sentence-transformers/") ? [...MODEL_FILES, ...POOLING_FILES] : MODEL_FILES;
    const files: Record<string, string> = {};
    for (const path of paths) files[path] = await transfer(path, join(folder, "download"));
    const created = await fetch(`${host}/api/create`, {
      method: "POST",
      body: JSON.stringify({ model: name, files, quantize }),
    });
    const log = await created.text();
    if (!log.includes('"success"')) throw new Error(`Ollama could not import ${repository}: ${log.slice(-500)}`);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
