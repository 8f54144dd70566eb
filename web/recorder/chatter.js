// Picks the methods out of what the interpreter prints under MONO_VERBOSE_METHOD, and drops the
// rest. There are some 170 lines for each method, so most are judged without being decoded.

const NEWLINE = 10;
const LISTING_START = /^(.*?)Method (.+\)), (?:optimized \d+, )?original code:$/;
const COMPILED = /^Runtime method: (.+\)) \S+/;
const LITERAL = /^IL_(\w+): ldstr /;
const LDSTR_SIZE = 5;
const BEFORE_LISTING = /Stack ref slot (vt field )?at off \d+( for var \d+)?$/;
const AFTER_COMPILED = /^(Locals size |Calculated stack |SEQ POINT MAP FOR |\tIL0x)/;

export class Chatter {
  #line = new Uint8Array(4096);
  #length = 0;
  #decoder = new TextDecoder();
  /** Compiling one method can start on another. @type {Map<string, string[]>} */
  #listings = new Map();
  /** The listing whose instructions come next. @type {string[] | null} */
  #listing = null;
  /** A literal is printed raw, so any line is part of it until one that starts with this. */
  #afterLiteral = "";
  #followsDump = false;
  #onMethod;
  #onOutput;

  /**
   * @param {(name: string, log: string) => void} onMethod gets the lines that the tool needs
   * @param {(text: string) => void} onOutput gets what the app's native code printed
   */
  constructor(onMethod, onOutput) {
    this.#onMethod = onMethod;
    this.#onOutput = onOutput;
  }

  /**
   * @param {Int8Array | Uint8Array} bytes
   * @param {number} start
   * @param {number} end
   */
  write(bytes, start, end) {
    if (this.#length + end - start > this.#line.length) {
      const longer = new Uint8Array(2 * (this.#length + end - start));
      longer.set(this.#line);
      this.#line = longer;
    }
    for (let at = start; at < end; at++) {
      if (bytes[at] === NEWLINE) this.#endLine();
      else this.#line[this.#length++] = bytes[at];
    }
  }

  /** @param {string} prefix */
  #startsWith(prefix) {
    for (let i = 0; i < prefix.length; i++) {
      if (i === this.#length || this.#line[i] !== prefix.charCodeAt(i)) return false;
    }
    return true;
  }

  #isDetail() {
    if (!this.#startsWith(this.#afterLiteral)) return true;
    this.#afterLiteral = "";
    if (this.#listings.size > 0) {
      if (this.#startsWith("BB")) this.#listing = null;
      return !this.#listing && !this.#startsWith("Method ") && !this.#startsWith("Runtime ");
    }
    const endsDump = this.#followsDump && this.#length === 0;
    this.#followsDump = this.#startsWith("IR_");
    return endsDump || this.#followsDump;
  }

  #endLine() {
    const length = this.#length;
    const isDetail = this.#isDetail();
    this.#length = 0;
    if (!isDetail) this.#read(this.#decoder.decode(this.#line.subarray(0, length)));
  }

  /** @param {string} line */
  #read(line) {
    let match;
    if (this.#listing && line.startsWith("IL_")) this.#addInstruction(line);
    else if ((match = COMPILED.exec(line))) this.#finish(match[1], line);
    else if ((match = LISTING_START.exec(line))) this.#start(match[2], match[1], line);
    else if (this.#listings.size > 0) return;
    else if ((match = BEFORE_LISTING.exec(line))) this.#onOutput(line.slice(0, match.index));
    else if (!AFTER_COMPILED.test(line)) this.#onOutput(`${line}\n`);
  }

  /** @param {string} line */
  #addInstruction(line) {
    this.#listing?.push(line);
    const next = parseInt(LITERAL.exec(line)?.[1] ?? "", 16) + LDSTR_SIZE;
    if (next) this.#afterLiteral = `IL_${next.toString(16).padStart(4, "0")}: `;
  }

  /**
   * @param {string} name
   * @param {string} unfinishedOutput
   * @param {string} line
   */
  #start(name, unfinishedOutput, line) {
    if (unfinishedOutput) this.#onOutput(unfinishedOutput);
    this.#listing = [line.slice(unfinishedOutput.length)];
    this.#listings.set(name, this.#listing);
    // A compilation that fails prints no end, and none outlasts the script that led to it.
    queueMicrotask(() => {
      this.#listings.clear();
      this.#listing = null;
      this.#afterLiteral = "";
    });
  }

  /**
   * @param {string} name
   * @param {string} line
   */
  #finish(name, line) {
    const lines = [...(this.#listings.get(name) ?? []), line];
    this.#listings.delete(name);
    this.#listing = null;
    this.#onMethod(name, `${lines.join("\n")}\n`);
  }
}
