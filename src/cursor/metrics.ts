import type { Health } from "../launch/types.ts";

export function managementAddress(port: number): string {
  return `127.0.0.1:${port}`;
}

/** Not /readyz, whose 503 means starting, draining or busy alike. */
export function metricsUrl(port: number): string {
  return `http://${managementAddress(port)}/metrics`;
}

export function readMetrics(text: string): Health {
  const connected = isOn(text, "connected");
  const active = isOn(text, "session_active");
  // A session may outlast a lost connection, and a restart would cut it off.
  if (active)
    return connected === false ? { state: "busy", detail: "not connected to Cursor" } : { state: "busy" };
  if (active === undefined || connected === undefined) {
    return {
      state: "unknown",
      detail: "Cursor's metrics do not say whether it is connected and in a session",
    };
  }
  return connected ? { state: "idle" } : { state: "disconnected", detail: "not connected to Cursor" };
}

/** Prometheus text: a name, perhaps labels, a value, perhaps a time. */
function isOn(text: string, gauge: string): boolean | undefined {
  const sample = new RegExp(`^cursor_self_hosted_worker_${gauge}(?:\\{.*\\})?[ \\t]+(\\S+)`, "gm");
  const values = [...text.matchAll(sample)].map(([, value]) => Number(value));
  if (values.some((value) => value > 0)) return true;
  return values.length > 0 && values.every((value) => value === 0) ? false : undefined;
}
