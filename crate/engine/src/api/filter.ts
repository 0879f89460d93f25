/** Tests on one value. When several are given, all must pass. A stored array equals each of its items too. */
export type Operators<T> = {
  eq?: T;
  ne?: T;
  gt?: T;
  gte?: T;
  lt?: T;
  lte?: T;
  in?: readonly T[];
  nin?: readonly T[];
  /** Text that holds this text, or an array that holds this value. */
  contains?: T;
  /** The same, in any letter case. */
  icontains?: string;
  exists?: boolean;
};

/** A value, any of several, or tests. */
export type Condition<T> = T | readonly T[] | Operators<T>;

/** Every field that is given must match. */
export type Filter = {
  conversation?: Condition<string | null>;
  role?: Condition<Role>;
  speaker?: Condition<string | null>;
  scope?: Condition<string | null>;
  kind?: Condition<Kind>;
  id?: Condition<string>;
  /** The document of the record's `place`. */
  document?: Condition<string | null>;
  category?: Condition<string | null>;
  at?: Condition<TimeInput>;
  /** A key may be a dotted path. Here an array is a value, not a choice: use `in` for that. */
  metadata?: Record<string, Condition<string | number | boolean | Date | null>>;
  and?: readonly Filter[];
  or?: readonly Filter[];
  /** An array means none of them. */
  not?: Filter | readonly Filter[];
};
