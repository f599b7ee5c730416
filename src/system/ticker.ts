import { SECOND } from "./clock.ts";

/** How often to look for what nothing reports. Merely waking Node each second would cost 0.03% of a core. */
export const CALM_TICK_MS = 3 * SECOND;

/**
 * Calls back again and again, until the function that it returns is called. Ticks fall on multiples of their
 * period, so that all tickers share a wake-up.
 */
export function startTicker(periodMs: () => number, tick: () => void): () => void {
  let timer: NodeJS.Timeout;
  const book = () => {
    const period = periodMs();
    const now = performance.now();
    // A timer may ring a millisecond early, which must not make two ticks of one.
    const next = (Math.floor(now / period + 0.1) + 1) * period;
    timer = setTimeout(() => {
      book();
      tick();
    }, next - now);
  };
  book();
  return () => clearTimeout(timer);
}
