/** A lease or a session. */
interface Holder {
  record: { features?: Record<string, unknown> };
  save(): void;
}

export interface StoredState<Value> {
  get(holder: Holder): Value | undefined;
  set(holder: Holder, value: Value | undefined): void;
}

/** A feature's own plain data for each lease or session. It is stored with that, and so outlives the worker. */
export function storedState<Value>(name: string): StoredState<Value> {
  return {
    get: ({ record }) => record.features?.[name] as Value | undefined,
    set: (holder, value) => {
      holder.record.features = { ...holder.record.features, [name]: value };
      holder.save();
    },
  };
}
