// Gives the command a working folder whose files are blobs. They are read only as far as needed, so a
// recording can be larger than the command's memory.
import type { FileSystem, StreamOperations } from "./engine.js";

const blockBytes = 64 * 1024;
// A replay reads at one place for each CPU, so this many serve a large machine.
const blocksKept = 2048;

/** Each read of a blob waits for another process, and a replay makes many small ones. */
function inBlocks(read: StreamOperations["read"]): StreamOperations["read"] {
  const blocks = new Map<string, Int8Array>();
  return (stream, memory, offset, length, position) => {
    let done = 0;
    while (done < length) {
      const within = (position + done) % blockBytes;
      const start = position + done - within;
      const key = `${start} ${stream.path}`;
      let block = blocks.get(key);
      if (!block) {
        block = new Int8Array(blockBytes);
        block = block.subarray(0, read(stream, block, 0, blockBytes, start));
      }
      // A map keeps the order of insertion, so its first block is the one longest unused.
      blocks.delete(key);
      blocks.set(key, block);
      if (blocks.size > blocksKept) blocks.delete(blocks.keys().next().value!);

      const part = block.subarray(within, within + length - done);
      if (part.length === 0) break;
      memory.set(part, offset + done);
      done += part.length;
    }
    return done;
  };
}

export function mountFiles(FS: FileSystem, files: Record<string, Blob>) {
  const { WORKERFS } = FS.filesystems;
  // corescope refuses to import a script that everyone may write.
  WORKERFS.FILE_MODE &= ~0o222;
  WORKERFS.DIR_MODE &= ~0o222;
  WORKERFS.stream_ops.read = inBlocks(WORKERFS.stream_ops.read);

  const blobs = Object.entries(files).map(([name, data]) => ({ name, data }));
  FS.mkdir("/course");
  FS.mount(WORKERFS, { blobs }, "/course");
  FS.chdir("/course");
}
