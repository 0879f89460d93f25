import { findOnPath, run, say } from "./shell.ts";

/** Installs Debian packages when running as root on a system with apt, and otherwise does nothing. */
export async function aptInstall(...packages: string[]): Promise<void> {
  if (process.getuid?.() !== 0 || !findOnPath("apt-get")) return;
  say(`Installing ${packages.join(", ")} with apt`);
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  await run("apt-get", ["update", "-qq"], env);
  await run("apt-get", ["install", "-qq", "--yes", "--no-install-recommends", ...packages], env);
}
