export interface KnownBrowser {
  name: string;
  /** Executables to look for on the PATH. */
  commands: string[];
  /** It reads host manifests from its usual folder, whatever --user-data-dir says. */
  hasFixedHosts?: boolean;
  linux?: {
    /** The user data folder, below `~/.config`. */
    data: string;
    /** The folder of its managed policies. */
    policies: string;
    /** Its names as a Snap and as a Flatpak, whose sandboxes may not let it start a host. */
    snap?: string;
    flatpak?: string;
  };
  mac: {
    /** The executable, below `/Applications`. */
    app: string;
    /** The user data folder, below `~/Library/Application Support`. */
    data: string;
    /** Where it reads host manifests, when that is not its own data folder. */
    hosts?: string;
    /** The preference domain of its policies. */
    policies: string;
  };
  windows: {
    /** The executable, below Program Files or `%LOCALAPPDATA%`. */
    app?: string;
    /** The user data folder, below `%LOCALAPPDATA%`. */
    data: string;
    /** The key that holds `NativeMessagingHosts`, below `HKCU\Software`. */
    hosts: string;
    /** The key of its policies, below `Software\Policies`. */
    policies?: string;
  };
}

/** A preview channel has its own folders, and shares Chrome's policies and its registry key for hosts. */
function chromeChannel(channel: string, onLinux: string, onWindows: string = channel): KnownBrowser {
  const [name, command] = [`Chrome ${channel}`, `google-chrome-${onLinux}`];
  return {
    name,
    commands: [command],
    linux: { data: command, policies: "/etc/opt/chrome/policies/managed" },
    mac: {
      app: `Google ${name}.app/Contents/MacOS/Google ${name}`,
      data: `Google/${name}`,
      policies: "com.google.Chrome",
    },
    windows: {
      app: `Google/Chrome ${onWindows}/Application/chrome.exe`,
      data: `Google/Chrome ${onWindows}/User Data`,
      hosts: "Google\\Chrome",
      policies: "Google\\Chrome",
    },
  };
}

/** In the order in which `launch` prefers them. */
export const BROWSERS: KnownBrowser[] = [
  {
    name: "Chromium",
    commands: ["chromium", "chromium-browser"],
    linux: {
      data: "chromium",
      policies: "/etc/chromium/policies/managed",
      snap: "chromium",
      flatpak: "org.chromium.Chromium",
    },
    mac: { app: "Chromium.app/Contents/MacOS/Chromium", data: "Chromium", policies: "org.chromium.Chromium" },
    windows: {
      app: "Chromium/Application/chrome.exe",
      data: "Chromium/User Data",
      hosts: "Chromium",
      policies: "Chromium",
    },
  },
  {
    name: "Chrome",
    commands: ["google-chrome-stable", "google-chrome"],
    linux: { data: "google-chrome", policies: "/etc/opt/chrome/policies/managed", flatpak: "com.google.Chrome" },
    mac: {
      app: "Google Chrome.app/Contents/MacOS/Google Chrome",
      data: "Google/Chrome",
      policies: "com.google.Chrome",
    },
    windows: {
      app: "Google/Chrome/Application/chrome.exe",
      data: "Google/Chrome/User Data",
      hosts: "Google\\Chrome",
      policies: "Google\\Chrome",
    },
  },
  {
    name: "Edge",
    commands: ["microsoft-edge-stable", "microsoft-edge"],
    linux: { data: "microsoft-edge", policies: "/etc/opt/edge/policies/managed", flatpak: "com.microsoft.Edge" },
    mac: {
      app: "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
      data: "Microsoft Edge",
      policies: "com.microsoft.Edge",
    },
    windows: {
      app: "Microsoft/Edge/Application/msedge.exe",
      data: "Microsoft/Edge/User Data",
      hosts: "Microsoft\\Edge",
      policies: "Microsoft\\Edge",
    },
  },
  {
    name: "Brave",
    commands: ["brave-browser", "brave"],
    hasFixedHosts: true,
    linux: {
      data: "BraveSoftware/Brave-Browser",
      policies: "/etc/brave/policies/managed",
      snap: "brave",
      flatpak: "com.brave.Browser",
    },
    mac: {
      app: "Brave Browser.app/Contents/MacOS/Brave Browser",
      data: "BraveSoftware/Brave-Browser",
      hosts: "Google/Chrome",
      policies: "com.brave.Browser",
    },
    windows: {
      app: "BraveSoftware/Brave-Browser/Application/brave.exe",
      data: "BraveSoftware/Brave-Browser/User Data",
      hosts: "Google\\Chrome",
      policies: "BraveSoftware\\Brave",
    },
  },
  {
    name: "Vivaldi",
    commands: ["vivaldi-stable", "vivaldi"],
    linux: {
      data: "vivaldi",
      policies: "/etc/vivaldi/policies/managed",
      snap: "vivaldi",
      flatpak: "com.vivaldi.Vivaldi",
    },
    mac: { app: "Vivaldi.app/Contents/MacOS/Vivaldi", data: "Vivaldi", policies: "com.vivaldi.Vivaldi" },
    windows: {
      app: "Vivaldi/Application/vivaldi.exe",
      data: "Vivaldi/User Data",
      hosts: "Google\\Chrome",
      policies: "Vivaldi",
    },
  },
  {
    name: "Arc",
    commands: [],
    mac: { app: "Arc.app/Contents/MacOS/Arc", data: "Arc/User Data", policies: "company.thebrowser.Browser" },
    windows: {
      data: "Packages/TheBrowserCompany.Arc_ttt1ap7aakyb4/LocalCache/Local/Arc/User Data",
      hosts: "Google\\Chrome",
    },
  },
  chromeChannel("Beta", "beta"),
  chromeChannel("Dev", "unstable"),
  chromeChannel("Canary", "canary", "SxS"),
];
