/**
 * What a request is checked against before each call to a page. It travels with the request's `Progress`, so that no
 * command has to remember it. Each check throws unless the call may be made right now.
 */
export interface Gate {
  /** Before the command does its work in the document at `url`, or without one, in the tab as a whole. */
  checkUse(url?: string): void;
  /** Before a call that only reads the document at `url`. */
  checkView(url: string): void;
  /** Before the tab is sent to `url`. */
  checkNavigation(url: string): void;
}
