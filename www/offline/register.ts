export function registerOffline(): void {}
