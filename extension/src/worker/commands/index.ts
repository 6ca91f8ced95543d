import type { Handler } from "../pipeline/handler.ts";
import * as captured from "./captured.ts";
import * as clipboard from "./clipboard.ts";
import * as comments from "./comments.ts";
import * as doSteps from "./do.ts";
import * as download from "./download.ts";
import * as drag from "./drag.ts";
import * as files from "./files.ts";
import * as flows from "./flows.ts";
import * as forms from "./forms.ts";
import * as get from "./get.ts";
import * as inspecting from "./inspecting.ts";
import * as keys from "./keys.ts";
import * as metrics from "./metrics.ts";
import * as navigation from "./navigation.ts";
import * as person from "./person.ts";
import * as pointer from "./pointer.ts";
import * as reddit from "./reddit.ts";
import * as research from "./research.ts";
import * as routes from "./routes.ts";
import * as script from "./script.ts";
import * as seeing from "./seeing.ts";
import * as session from "./session.ts";
import * as state from "./state.ts";
import * as system from "./system.ts";
import * as table from "./table.ts";
import * as tabs from "./tabs.ts";
import * as video from "./video.ts";
import * as waiting from "./waiting.ts";

/** Each of these files exports handlers and nothing else. */
export const HANDLERS: Handler[] = [
  captured,
  clipboard,
  comments,
  drag,
  keys,
  doSteps,
  download,
  files,
  flows,
  inspecting,
  metrics,
  research,
  reddit,
  routes,
  state,
  forms,
  get,
  navigation,
  person,
  pointer,
  script,
  seeing,
  session,
  system,
  table,
  tabs,
  video,
  waiting,
].flatMap((file): Handler[] => Object.values(file));
