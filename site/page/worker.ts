// Runs the corescope command, once for each request. It has a thread of its own, so the page stays
// alive during a long run, and can end it.
import createInstance from "./engine.js";
import { mountFiles } from "./files.js";

export interface Request {
  module: WebAssembly.Module;
  words: string[];
  /** What the command finds in its working folder, by path. */
  files: Record<string, Blob>;
}

export interface Chunk {
  stream: "stdout" | "stderr";
  bytes: Uint8Array<ArrayBuffer>;
}

export type Reply = Chunk | { status: number } | { failure: string };

const reply = (message: Reply) => postMessage(message);

async function run({ module, words, files }: Request): Promise<number> {
  const { FS, callMain } = await createInstance({
    instantiateWasm(imports, receive) {
      const instance = new WebAssembly.Instance(module, imports);
      receive(instance, module);
      return instance.exports;
    },
    // With these three, the streams are not terminals, as when the command's output goes to a pipe.
    stdin: () => null,
    stdout() {},
    stderr() {},
  });
  // Emscripten would hand over the output byte by byte, with no sign of where a write ends.
  for (const [descriptor, stream] of [[1, "stdout"] as const, [2, "stderr"] as const]) {
    const open = FS.getStream(descriptor);
    open.stream_ops = {
      ...open.stream_ops,
      write(_, memory, offset, length) {
        if (length > 0)
          reply({ stream, bytes: new Uint8Array(memory.subarray(offset, offset + length)) });
        return length;
      },
    };
  }
  mountFiles(FS, files);
  return callMain(words);
}

addEventListener("message", ({ data }: MessageEvent<Request>) => {
  run(data).then(
    (status) => reply({ status }),
    (error) => reply({ failure: String(error?.message ?? error) }),
  );
});
