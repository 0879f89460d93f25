export function MemoryScreen() {
  return <div class="screen" />;
}
