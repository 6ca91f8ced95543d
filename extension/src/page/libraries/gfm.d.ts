declare module "@joplin/turndown-plugin-gfm" {
  export const strikethrough: import("turndown").Plugin;
}
