const android = (model: string, mobile: string): string =>
  `Mozilla/5.0 (Linux; Android 14; ${model}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/125.0.0.0 ${mobile}Safari/537.36`;
const apple = (platform: string): string =>
  `Mozilla/5.0 (${platform} 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1`;

export const DEVICE_NAMES = [
  "iphone-se",
  "iphone-15",
  "pixel-7",
  "ipad",
  "android-tablet",
  "laptop",
  "desktop",
] as const;

/** One with a user agent is mobile, and has a touch screen. */
export const DEVICES: Record<
  (typeof DEVICE_NAMES)[number],
  { width: number; height: number; ratio: number; userAgent?: string }
> = {
  "iphone-se": { width: 375, height: 667, ratio: 2, userAgent: apple("iPhone; CPU iPhone OS") },
  "iphone-15": { width: 393, height: 852, ratio: 3, userAgent: apple("iPhone; CPU iPhone OS") },
  "pixel-7": { width: 412, height: 915, ratio: 2.625, userAgent: android("Pixel 7", "Mobile ") },
  ipad: { width: 820, height: 1180, ratio: 2, userAgent: apple("iPad; CPU OS") },
  "android-tablet": { width: 800, height: 1280, ratio: 2, userAgent: android("Tablet", "") },
  laptop: { width: 1366, height: 768, ratio: 1 },
  desktop: { width: 1920, height: 1080, ratio: 1 },
};

export const NETWORK_NAMES = ["online", "offline", "slow-3g", "fast-3g", "4g"] as const;

/** Latency in ms, and throughput in bytes a second. */
export const NETWORKS: Record<
  (typeof NETWORK_NAMES)[number],
  { latency: number; downloadThroughput: number; uploadThroughput: number }
> = {
  online: { latency: 0, downloadThroughput: -1, uploadThroughput: -1 },
  offline: { latency: 0, downloadThroughput: -1, uploadThroughput: -1 },
  "slow-3g": { latency: 2000, downloadThroughput: 50_000, uploadThroughput: 50_000 },
  "fast-3g": { latency: 560, downloadThroughput: 180_000, uploadThroughput: 84_000 },
  "4g": { latency: 165, downloadThroughput: 1_000_000, uploadThroughput: 170_000 },
};

/** Reads a device's name as people write it: `iPhone 15`, `Pixel_7`. */
export function asPresetName(value: unknown): unknown {
  if (typeof value !== "string") return value;
  const name = value
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, "-");
  return (
    { iphone: "iphone-15", mobile: "pixel-7", tablet: "ipad", slow: "slow-3g", slow3g: "slow-3g", fast3g: "fast-3g" }[
      name
    ] ?? name
  );
}
