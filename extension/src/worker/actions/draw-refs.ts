import type { Box } from "../../common/page-api.ts";

/** Frames an element in a picture, with its ref where that covers none of the earlier `labels`. */
export function drawRef(
  pen: OffscreenCanvasRenderingContext2D,
  labels: Box[],
  ref: string,
  { x, y, width, height }: Box,
): void {
  if (x + width < 0 || y + height < 0) return;
  const labelHeight = 14;
  pen.font = "bold 11px sans-serif";
  pen.strokeStyle = "#d6006e";
  pen.strokeRect(x, y, width, height);
  const size = { width: pen.measureText(ref).width + 4, height: labelHeight };
  const above = { x, y: Math.max(0, y - labelHeight), ...size };
  const isFree = (spot: Box): boolean =>
    !labels.some(
      (other) =>
        Math.abs(other.y - spot.y) < labelHeight && spot.x < other.x + other.width && other.x < spot.x + spot.width,
    );
  const label = [above, { ...above, y: y + height }, { ...above, x: x + width, y }].find(isFree) ?? above;
  labels.push(label);
  pen.fillStyle = "#d6006e";
  pen.fillRect(label.x, label.y, label.width, label.height);
  pen.fillStyle = "white";
  pen.fillText(ref, label.x + 2, label.y + 11);
}
