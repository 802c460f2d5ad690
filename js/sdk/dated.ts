/** `T` as the core sends it, with milliseconds in place of the `Date` under `K`. */
export type Undated<T, K extends keyof T> = Omit<T, K> & Record<K, number>;

export function dated<T, K extends keyof T>(items: Undated<T, K>[], key: K): T[] {
  return items.map((item) => ({ ...item, [key]: new Date(item[key]) }) as T);
}
