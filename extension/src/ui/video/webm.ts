import { BufferTarget, EncodedPacket, EncodedVideoPacketSource, Output, WebMOutputFormat } from "mediabunny";
import { LIMITS } from "#protocol/limits.ts";
import type { Picture, VideoFile, VideoState } from "../../common/video-messages.ts";

const CARD_SIZE = { width: 1280, height: 720 };
const BITS_PER_SECOND = 2_000_000;
const KEY_FRAME_MS = 5000;
const GREY = "#404040";
const ASPECT_TOLERANCE = 0.03;

/** A picture of the screencast that only keeps a tab painting can still come after that has ended. */
const TINY_SIDE = 16;

/** Around a cover, in pixels: for rounding, and for letters that reach out of their box. */
const MARGIN = 3;

/** Room for the frames that are still being encoded, and for the file's own structure. */
const RESERVE_BYTES = 2 * 1024 * 1024;

/** A video in memory. It has the size of its first frame, and later ones are fitted into that. */
export class Webm {
  readonly #packets: EncodedPacket[] = [];
  #encoder: VideoEncoder | undefined;
  #pen: OffscreenCanvasRenderingContext2D | undefined;
  #error: DOMException | undefined;
  #url: string | undefined;
  #bytes = 0;
  #lastMs = -1;
  #keyFrameMs = Number.NEGATIVE_INFINITY;

  get state(): VideoState {
    return { lastMs: this.#pen && this.#lastMs, isFull: this.#bytes > LIMITS.videoBytes - RESERVE_BYTES };
  }

  /** Tells whether the picture could be used. */
  async addPicture({ jpeg, aspect, covers }: Picture, atMs: number): Promise<boolean> {
    const bitmap = await createImageBitmap(new Blob([Uint8Array.fromBase64(jpeg)]));
    // While the viewport changes its size, as for a screenshot of the whole page, the covers would be misplaced.
    const fitsCovers = Math.abs(bitmap.width / bitmap.height / aspect - 1) <= ASPECT_TOLERANCE;
    if (!fitsCovers || Math.max(bitmap.width, bitmap.height) <= TINY_SIDE) {
      bitmap.close();
      return false;
    }
    const pen = this.#clear(bitmap);
    const scale = Math.min(pen.canvas.width / bitmap.width, pen.canvas.height / bitmap.height);
    const [width, height] = [bitmap.width * scale, bitmap.height * scale];
    const [left, top] = [(pen.canvas.width - width) / 2, (pen.canvas.height - height) / 2];
    pen.drawImage(bitmap, left, top, width, height);
    for (const cover of covers)
      pen.fillRect(
        left + cover.x * width - MARGIN,
        top + cover.y * height - MARGIN,
        cover.width * width + 2 * MARGIN,
        cover.height * height + 2 * MARGIN,
      );
    bitmap.close();
    this.#encode(pen.canvas, atMs);
    return true;
  }

  addCard(text: string, atMs: number): void {
    const pen = this.#clear(CARD_SIZE);
    const { width, height } = pen.canvas;
    Object.assign(pen, { fillStyle: "white", font: "24px sans-serif", textAlign: "center" });
    pen.fillText(text, width / 2, height / 2, width);
    // A frame that follows another closely gets few bits, and would keep blocks of it.
    this.#keyFrameMs = Number.NEGATIVE_INFINITY;
    this.#encode(pen.canvas, atMs);
  }

  /** The last frame shows until `endMs`. */
  async finish(endMs: number): Promise<VideoFile> {
    const { canvas } = this.#pen as OffscreenCanvasRenderingContext2D;
    this.#encode(canvas, endMs);
    await this.#encoder?.flush();
    const { width, height } = canvas;
    const output = new Output({ format: new WebMOutputFormat(), target: new BufferTarget() });
    const source = new EncodedVideoPacketSource("vp8");
    output.addVideoTrack(source);
    await output.start();
    for (const packet of this.#packets)
      await source.add(packet, { decoderConfig: { codec: "vp8", codedWidth: width, codedHeight: height } });
    await output.finalize();
    this.#url = URL.createObjectURL(new Blob([output.target.buffer as ArrayBuffer]));
    return { url: this.#url, width, height, durationMs: this.#lastMs };
  }

  close(): void {
    if (this.#url) URL.revokeObjectURL(this.#url);
    if (this.#encoder?.state === "configured") this.#encoder.close();
  }

  #clear(size: { width: number; height: number }): OffscreenCanvasRenderingContext2D {
    this.#pen ??= this.#open(size.width + (size.width % 2), size.height + (size.height % 2));
    this.#pen.fillStyle = GREY;
    this.#pen.fillRect(0, 0, this.#pen.canvas.width, this.#pen.canvas.height);
    return this.#pen;
  }

  #open(width: number, height: number): OffscreenCanvasRenderingContext2D {
    this.#encoder = new VideoEncoder({
      output: (chunk): void => {
        this.#packets.push(EncodedPacket.fromEncodedChunk(chunk));
        this.#bytes += chunk.byteLength;
      },
      error: (error): void => {
        this.#error = error;
      },
    });
    // Every build of Chromium has VP8, which is not so for H.264.
    this.#encoder.configure({ codec: "vp8", width, height, bitrate: BITS_PER_SECOND, framerate: 10 });
    return new OffscreenCanvas(width, height).getContext("2d", { alpha: false }) as OffscreenCanvasRenderingContext2D;
  }

  #encode(canvas: OffscreenCanvas, atMs: number): void {
    if (this.#error) throw this.#error;
    this.#lastMs = Math.max(Math.round(atMs), this.#lastMs + 1);
    const keyFrame = this.#lastMs - this.#keyFrameMs >= KEY_FRAME_MS;
    if (keyFrame) this.#keyFrameMs = this.#lastMs;
    const frame = new VideoFrame(canvas, { timestamp: this.#lastMs * 1000, duration: 100_000 });
    this.#encoder?.encode(frame, { keyFrame });
    frame.close();
  }
}
