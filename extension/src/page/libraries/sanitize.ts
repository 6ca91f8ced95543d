import DOMPurify from "dompurify";
import { provide } from "./registry.ts";

// The browser cleans what it pastes. Without that, pasting would be a way to run a script.
provide("sanitize", (html) =>
  DOMPurify.sanitize(html, { USE_PROFILES: { html: true }, FORBID_TAGS: ["style", "form"] }),
);
