// Objects wait for each other by looking again after a pause. A promise that another object is to settle would
// hang for ever if the runtime reset that object.

export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
