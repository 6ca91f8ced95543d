// The page script. The worker injects it into each frame of a tab that is leased, or that the person points in,
// in the extension's isolated world.
import { PAGE_GLOBAL } from "../common/page-api.ts";
import { useFileInput } from "./actions/upload.ts";
import { exposed } from "./api.ts";
import { internals } from "./aria/internals.ts";
import { pointing } from "./record/pointing/pointing.tsx";
import { placedOutside } from "./record/pointing/spots.ts";
import { connect } from "./worker-port.ts";

const entry = { connect, exposed, internals, useFileInput, pointing, placedOutside };

// A second injection only reconnects the first instance, which has the refs.
const first: typeof entry = Reflect.get(globalThis, PAGE_GLOBAL) ?? entry;
Reflect.set(globalThis, PAGE_GLOBAL, first);
first.connect();
