// Plays a recording from chunks that the server has filtered and resampled. Its clock is the file's own.
import { bytesOf } from "../line.js";

const SAMPLE_RATE = 48000;
const CHUNK_S = 3;
const CHUNKS_AHEAD = 3;
const LEAD_S = 0.03;
const LOUDEST = 0.7;
const MOST_GAIN = 60;

function decodeSound({ pcm, peak }) {
  const whole = new Int16Array(bytesOf(pcm).buffer);
  const buffer = new AudioBuffer({ length: Math.max(1, whole.length), sampleRate: SAMPLE_RATE });
  const samples = buffer.getChannelData(0);
  for (let at = 0; at < whole.length; at += 1) samples[at] = whole[at] / 32768;
  return { buffer, peak, bytes: 4 * whole.length };
}

/** Chunks are counted from `origin`, so that playing from anywhere after it reuses them. */
function chunksOf({ file, origin, from, to, band, speed }) {
  const length = CHUNK_S * speed;
  const first = Math.floor((from - origin) / length + 1e-9);
  return Array.from({ length: Math.max(0, Math.ceil((to - origin) / length - 1e-9) - first) }, (_, step) => {
    const span = [origin + (first + step) * length, origin + (first + step + 1) * length];
    return { what: "sound", file: file.name, span, band, speed };
  });
}

export class Player {
  #line;
  #context = null;
  #playing = null;

  constructor(line) {
    this.#line = line;
  }

  isPlaying(listener) {
    return this.#playing?.listener === listener;
  }

  prepare(passage, needed) {
    for (const request of chunksOf(passage).slice(0, CHUNKS_AHEAD)) {
      this.#line.get(request, decodeSound, { needed, later: true });
    }
  }

  /** The listener is told when it has `moved`, and when it has `stopped`. */
  async play(passage, listener) {
    this.stop();
    this.#context ??= new AudioContext({ sampleRate: SAMPLE_RATE });
    this.#context.resume();
    const playing = { passage, listener, queued: [], complete: false };
    this.#playing = playing;
    const needed = () => this.#playing === playing;
    const follow = () => {
      if (!needed()) return;
      listener.moved(this.position);
      requestAnimationFrame(follow);
    };
    follow();

    const chunks = chunksOf(passage);
    let peak = LOUDEST / MOST_GAIN;
    for (const [place, request] of chunks.entries()) {
      const coming = chunks.slice(place, place + CHUNKS_AHEAD);
      const [chunk] = coming.map((each) => this.#line.get(each, decodeSound, { needed }));
      const sound = await chunk;
      await playing.queued.at(-CHUNKS_AHEAD)?.ended;
      if (!needed()) return;
      if (sound.problem) return this.stop(sound.problem);
      // The volume only ever falls, so that it neither clips nor pumps.
      peak = Math.max(peak, sound.peak);
      this.#queue(playing, request.span, sound.buffer, (LOUDEST * sound.peak) / peak);
    }
    await playing.queued.at(-1)?.ended;
    playing.complete = true;
    if (needed()) this.stop();
  }

  /** The time in the file that is being heard. It waits while a chunk is late. */
  get position() {
    const { passage, queued, complete } = this.#playing;
    if (complete) return passage.to;
    const now = this.#context.currentTime - (this.#context.outputLatency || 0);
    const heard = queued.findLast((each) => each.at <= now);
    return heard ? heard.from + Math.min(now - heard.at, heard.lasts) * passage.speed : passage.from;
  }

  stop(problem = "") {
    if (!this.#playing) return;
    const { listener, queued, complete } = this.#playing;
    const position = this.position;
    this.#playing = null;
    for (const { source } of queued) source.stop();
    listener.stopped({ position, complete, problem });
  }

  #queue({ passage, queued }, [start, end], buffer, gain) {
    const from = Math.max(start, passage.from);
    const lasts = (Math.min(end, passage.to) - from) / passage.speed;
    const last = queued.at(-1);
    const at = Math.max(this.#context.currentTime + LEAD_S, last ? last.at + last.lasts : 0);
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    source.connect(new GainNode(this.#context, { gain })).connect(this.#context.destination);
    source.start(at, (from - start) / passage.speed, lasts);
    const ended = new Promise((done) => source.addEventListener("ended", done));
    queued.push({ source, at, from, lasts, ended });
  }
}
