// What the page shows is said by the URL's fragment, so Back works and a link can be shared.

/** @typedef {Record<string, string | number | undefined>} Settings empty ones are left out */

const ADDRESS_DELAY_MS = 150;

let settings = new URLSearchParams();
let onSettings = () => {};
let addressTimer = 0;

/** @param {() => void} listener called now, and after every change */
export function followSettings(listener) {
  onSettings = listener;
  const readAddress = () => {
    clearTimeout(addressTimer);
    settings = new URLSearchParams(location.hash.slice(1));
    onSettings();
  };
  addEventListener("hashchange", readAddress);
  readAddress();
}

/** @param {string} key */
export function setting(key) {
  return settings.get(key) ?? "";
}

/**
 * Anyone can edit a fragment, so this is -1 unless it is a place in a list of that length.
 * @param {string} key
 * @param {number} length
 */
export function placeSetting(key, length) {
  return /^\d+$/.test(setting(key)) && Number(setting(key)) < length ? Number(setting(key)) : -1;
}

export function allSettings() {
  return Object.fromEntries(settings);
}

/** @param {Settings} wanted */
function encodeSettings(wanted) {
  const given = Object.entries(wanted).filter(([, value]) => value !== undefined && value !== "");
  return new URLSearchParams(given.map(([key, value]) => [key, String(value)]));
}

/**
 * An address with only these settings, and the theme.
 * @param {Settings} wanted
 */
export function addressOf(wanted) {
  return `#${encodeSettings({ ...wanted, theme: setting("theme") })}`;
}

function isAddressCurrent() {
  return String(settings) === location.hash.slice(1);
}

function writeAddress() {
  clearTimeout(addressTimer);
  if (!isAddressCurrent()) history.replaceState(null, "", `#${settings}`);
}

/**
 * Makes a change that Back undoes.
 * @param {Settings} changes
 */
export function go(changes) {
  writeAddress();
  settings = encodeSettings({ ...allSettings(), ...changes });
  if (!isAddressCurrent()) history.pushState(null, "", `#${settings}`);
  onSettings();
}

/**
 * Makes one of a quick series of changes. Browsers limit how often the address may change.
 * @param {Settings} changes
 */
export function adjust(changes) {
  settings = encodeSettings({ ...allSettings(), ...changes });
  clearTimeout(addressTimer);
  const address = location.hash;
  addressTimer = setTimeout(() => {
    // A link or Back may have changed the address, with its event still to come.
    if (location.hash === address) writeAddress();
  }, ADDRESS_DELAY_MS);
  onSettings();
}
