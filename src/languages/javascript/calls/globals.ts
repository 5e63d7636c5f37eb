/** The names that the language, browsers, server runtimes and test runners provide without an import. */
export const PLATFORM_GLOBALS: ReadonlySet<string> = new Set(
  `AbortController AbortSignal AggregateError Array ArrayBuffer Atomics BigInt BigInt64Array BigUint64Array Blob Boolean
  BroadcastChannel Buffer Bun CSS CustomEvent DOMException DOMParser DataView Date Deno Element Error EvalError Event
  EventSource EventTarget File FileReader FinalizationRegistry Float32Array Float64Array FormData Function HTMLElement
  Headers Image Infinity Int16Array Int32Array Int8Array IntersectionObserver Intl Iterator JSON Map Math MessageChannel
  MutationObserver NaN Node Number Object Promise Proxy RangeError ReadableStream ReferenceError Reflect RegExp Request
  ResizeObserver Response Set SharedArrayBuffer SharedWorker String Symbol SyntaxError TextDecoder TextEncoder
  TransformStream TypeError URIError URL URLSearchParams Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap
  WeakRef WeakSet WebAssembly WebSocket Worker WritableStream XMLHttpRequest __dirname __filename addEventListener
  after afterAll afterEach alert arguments atob before beforeAll beforeEach btoa caches cancelAnimationFrame
  clearImmediate clearInterval clearTimeout confirm console crypto customElements decodeURI decodeURIComponent describe
  document encodeURI encodeURIComponent escape eval expect expectTypeOf exports fetch getComputedStyle global history
  indexedDB isFinite isNaN it jest localStorage location matchMedia module navigator parseFloat parseInt performance
  postMessage process prompt queueMicrotask removeEventListener requestAnimationFrame require sessionStorage
  setImmediate setInterval setTimeout structuredClone test unescape vi`.split(/\s+/),
);
