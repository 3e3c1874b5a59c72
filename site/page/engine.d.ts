// What the page uses of engine.js, which Emscripten writes when site/engine/build runs.

interface Stream {
  stream_ops: {
    write(stream: Stream, memory: Int8Array, offset: number, length: number): number;
  };
}

interface Instance {
  /** Runs the command with these arguments, and gives its exit status. An instance runs only once. */
  callMain(words: string[]): number;
  FS: {
    filesystems: { WORKERFS: object };
    mount(kind: object, options: { blobs: { name: string; data: Blob }[] }, folder: string): void;
    mkdir(folder: string): void;
    chdir(folder: string): void;
    getStream(descriptor: number): Stream;
  };
}

export default function createInstance(options: {
  instantiateWasm(
    imports: WebAssembly.Imports,
    receive: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void,
  ): object;
  stdin(): null;
  stdout(byte: number): void;
  stderr(byte: number): void;
}): Promise<Instance>;
