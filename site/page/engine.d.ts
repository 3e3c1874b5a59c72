// What the page uses of engine.js, which Emscripten writes when site/engine/build runs.

interface Stream {
  path: string;
  stream_ops: StreamOperations;
}

export interface StreamOperations {
  read(stream: Stream, memory: Int8Array, offset: number, length: number, position: number): number;
  write(stream: Stream, memory: Int8Array, offset: number, length: number): number;
}

export interface FileSystem {
  filesystems: { WORKERFS: { FILE_MODE: number; DIR_MODE: number; stream_ops: StreamOperations } };
  mount(kind: object, options: { blobs: { name: string; data: Blob }[] }, folder: string): void;
  mkdir(folder: string): void;
  chdir(folder: string): void;
  getStream(descriptor: number): Stream;
}

interface Instance {
  /** Runs the command with these arguments, and gives its exit status. An instance runs only once. */
  callMain(words: string[]): number;
  FS: FileSystem;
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
