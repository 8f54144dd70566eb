// What the user sees of the recorder: one button, and a download.

export class SaveButton {
  #element = document.createElement("button");

  /** @param {() => void} onClick */
  constructor(onClick) {
    this.#element.textContent = "Save profile";
    // The style is set through the object model, which a content security policy allows.
    this.#element.style.cssText = `all: revert; position: fixed; right: 12px; bottom: 12px;
      z-index: 2147483647; max-width: 40em; padding: 8px 14px; font: 14px sans-serif;
      color: #fff; background: #24292f; border: 1px solid #fff; border-radius: 6px`;
    this.#element.addEventListener("click", onClick);
    // The button goes beside the body, whose content belongs to the app.
    document.documentElement.append(this.#element);
  }

  /** @param {string} text */
  finish(text) {
    this.#element.textContent = text;
    this.#element.disabled = true;
  }
}

/** @param {Uint8Array<ArrayBuffer>} profile */
export function downloadProfile(profile) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([profile]));
  link.download = "data.aotprofile";
  link.click();
}
