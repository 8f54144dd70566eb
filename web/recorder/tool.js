// The page's side of the talk with jitwick, whose side is src/runtime/browser/page_recording.c.

/**
 * @typedef {{ text: string, isError: boolean }} ConsoleLine
 * @typedef {{
 *   error?: string,
 *   writeAt?: string | null,
 *   writeAtPattern?: string | null,
 *   durationMs?: number,
 *   cutAt?: number,
 *   profile?: string,
 * }} Reply
 */

const scriptData = document.currentScript?.dataset ?? {};
export const isHeadless = "headless" in scriptData;

/**
 * JSON would keep half a surrogate pair as an escape, which the tool refuses.
 * @param {string} _key
 * @param {unknown} value
 */
function wellFormed(_key, value) {
  return typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value;
}

/**
 * It waits for the reply, because the profile must be there when the write-at method returns, as
 * the stock one is; and so that an app that never yields still gets its methods out.
 * @param {"start" | "progress" | "exit" | "cut"} action
 * @param {object} message
 * @returns {Reply}
 */
export function askTool(action, message) {
  const request = new XMLHttpRequest();
  try {
    request.open("POST", `${location.origin}/_jitwick/${action}`, false);
    request.setRequestHeader("Jitwick-Token", scriptData.token ?? "");
    request.send(JSON.stringify(message, wellFormed));
  } catch {
    return { error: "jitwick is no longer running" };
  }
  return request.status === 200 ? JSON.parse(request.response) : { error: request.response };
}

/** @param {Uint8Array} bytes */
export function toBase64(bytes) {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

/** @param {string} text */
export function fromBase64(text) {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}
