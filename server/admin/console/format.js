import { language, say } from "./words.js";

export const number = (value, digits = 0) =>
  value.toLocaleString(language(), { maximumFractionDigits: digits });

export const compact = (value) =>
  value.toLocaleString(language(), { notation: "compact", maximumSignificantDigits: 3 });

export const percent = (share) => share.toLocaleString(language(), { style: "percent" });

export const milliseconds = (value) => `${compact(value)} ms`;

export const monthName = (yyyymm) => String(yyyymm).replace(/\d\d$/, "-$&");

export function bytes(count) {
  const power = Math.min(5, Math.floor(Math.log2(Math.max(count, 1)) / 10));
  return `${number(count / 1024 ** power, 1)} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power]}`;
}

export function ago(then, now) {
  if (!then) return say("never");
  const seconds = Math.max(0, now - then);
  const [unit, size] = [["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]]
    .find(([, length]) => seconds >= 2 * length || length === 1);
  return new Intl.RelativeTimeFormat(language(), { style: "short" })
    .format(-Math.floor(seconds / size), unit);
}

// YYYY-MM-DD hh:mm:ss, which is how Swedish writes it, on the store's clock and not the browser's.
export const dateTime = (seconds, timeZone) =>
  new Date(seconds * 1000).toLocaleString("sv-SE", { timeZone });

export const clock = (seconds, timeZone) => dateTime(seconds, timeZone).slice(11);
