/** The public key in the extension's manifest. It fixes the id of an unpacked extension, wherever its folder is. */
export const EXTENSION_KEY =
  "MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAmv+Ww+q/B9LtPUqkRGT+tcznLvEIKV+xALXZMR6ZjqUhNJMfOJtgDJz/SIbbVXZUns/BNs8AU2429GlqY5IpYIGMqiTBZ2gdc3sbkzExPFSlbOOeE61rib0JY+Nii/7zG7YGuymPZ41mZTPRs0geJaOMINHsz/PBk+TGq1CYLXEf15Ts+ZxiDt/WHqEhy9/nKmnMT6E806He0UoDL9FJaMzg7lL+YW2NjOh5Aa/Qur+p0mdtOzyXIIxPWW3m1IL0QaQ+skfjmu/bsONZqEAgwsS/S/4PMhfxBo0Y5OQK4mWohOYzOCJHAvcy8O6X1oX7D5pWLWZOT63EkyWeUL6HhQIDAQAB";

/** What Chromium derives from the key: the first 128 bits of its SHA-256, written with the letters a to p. */
export const EXTENSION_ID = "gffgddkekgjjmmnpjcmmgchinbfmkehd";

/** The ids that stores have given the extension. Each store gives its own, when the extension is first uploaded. */
export const STORE_IDS: string[] = [];
