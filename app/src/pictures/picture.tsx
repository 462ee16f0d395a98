import type { ReactNode } from "react";
import type { Area, KeptPicture } from "../../../core/contracts/pages.ts";
import { filePath } from "../../../core/formats/links.ts";

const percent = (part: number, whole: number): string => `${(100 * part) / whole}%`;

export function Picture({ picture, alt }: { picture: KeptPicture; alt: string }): ReactNode {
  const { file, width, height } = picture;
  return (
    // biome-ignore lint/performance/noImgElement: the panel is static files, with nothing to resize an image
    <img
      src={filePath(file)}
      alt={alt}
      width={width}
      height={height}
      loading="lazy"
      draggable={false}
      className="block h-auto w-full bg-white"
    />
  );
}

/** Outlines the changed areas. Its parent has to be positioned, and as large as the picture. */
export function Outlines({ areas, on }: { areas: Area[]; on: KeptPicture }): ReactNode {
  return areas.map(({ x, y, width, height }) => (
    <span
      key={y}
      data-changed-area
      className="pointer-events-none absolute rounded-sm bg-fuchsia-500/10 ring-[1.5px] ring-fuchsia-500"
      style={{
        left: percent(x, on.width),
        top: percent(y, on.height),
        width: percent(width, on.width),
        height: percent(height, on.height),
      }}
    />
  ));
}
