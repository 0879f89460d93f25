// Under a form of the sync settings: why it did not work.
export function Failure({ message }: { message: string }) {
  if (!message) return null;
  return (
    <p role="alert" class="settings-outcome settings-puzzled">
      {message}
    </p>
  );
}
