/** Runs work once the worker's state is loaded: at once when it is, and in the order of the calls when it is not yet. */
export type WhenReady<State> = (work: (state: State) => unknown) => void;

export function whenReadyFrom<State>(loading: Promise<State>): WhenReady<State> {
  let loaded: State | undefined;
  void loading.then((state) => {
    loaded = state;
  });
  return (work) => void (loaded ? work(loaded) : loading.then(work));
}
