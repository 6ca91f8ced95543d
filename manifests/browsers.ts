export interface KnownBrowser {
  name: string;
  /** Executables to look for on the PATH. */
  commands: string[];
  /** The user data folder, below `~/.config`. */
  linux?: string;
  mac: {
    /** The executable, below `/Applications`. */
    app: string;
    /** The user data folder, below `~/Library/Application Support`. */
    data: string;
    /** Where it reads host manifests, when that is not its own data folder. */
    hosts?: string;
  };
}

/** In the order in which `launch` prefers them. */
export const BROWSERS: KnownBrowser[] = [
  {
    name: "Chromium",
    commands: ["chromium", "chromium-browser"],
    linux: "chromium",
    mac: { app: "Chromium.app/Contents/MacOS/Chromium", data: "Chromium" },
  },
  {
    name: "Chrome",
    commands: ["google-chrome-stable", "google-chrome"],
    linux: "google-chrome",
    mac: { app: "Google Chrome.app/Contents/MacOS/Google Chrome", data: "Google/Chrome" },
  },
  {
    name: "Edge",
    commands: ["microsoft-edge-stable", "microsoft-edge"],
    linux: "microsoft-edge",
    mac: { app: "Microsoft Edge.app/Contents/MacOS/Microsoft Edge", data: "Microsoft Edge" },
  },
  {
    name: "Brave",
    commands: ["brave-browser", "brave"],
    linux: "BraveSoftware/Brave-Browser",
    mac: {
      app: "Brave Browser.app/Contents/MacOS/Brave Browser",
      data: "BraveSoftware/Brave-Browser",
      hosts: "Google/Chrome",
    },
  },
  {
    name: "Vivaldi",
    commands: ["vivaldi-stable", "vivaldi"],
    linux: "vivaldi",
    mac: { app: "Vivaldi.app/Contents/MacOS/Vivaldi", data: "Vivaldi" },
  },
  { name: "Arc", commands: [], mac: { app: "Arc.app/Contents/MacOS/Arc", data: "Arc/User Data" } },
];
