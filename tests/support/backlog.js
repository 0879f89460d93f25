// An import that is large enough to start the pool of workers.

export const backlog = (count) =>
  Array.from({ length: count }, (_, n) => ({
    role: "user",
    content: `Invoice ${n} was paid by bank transfer before the end of the month.`,
  }));
