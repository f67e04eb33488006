import { decodeText, HaftError } from "../../base/index.js";

/** An encoding that a source or sink names, as Python spells it. */
export interface Encoding {
  name: string;
  /** Throws on bytes that are not in it. */
  decode(bytes: Uint8Array): string;
  /** `undefined` if it cannot hold the text. */
  encode(text: string): Buffer | undefined;
  /** What a new file starts with. */
  mark?: Buffer;
}

const decoder =
  (label: string, keepsMark = true) =>
  (bytes: Uint8Array): string => {
    const reader = new TextDecoder(label, { fatal: true, ignoreBOM: keepsMark });
    // Streaming avoids a shortcut in some Node versions that reads Windows-1252 as Latin-1.
    return reader.decode(bytes, { stream: true }) + reader.decode();
  };

const UTF8: Encoding = { name: "utf-8", decode: decoder("utf-8"), encode: (text) => Buffer.from(text) };
const UTF16: Omit<Encoding, "name"> = { decode: decoder("utf-16le"), encode: (text) => Buffer.from(text, "utf16le") };

export function findEncoding(name: string): Encoding | undefined {
  const key = name.toLowerCase().replace(/[-_ ]/g, "");
  if (key === "utf8") return UTF8;
  if (key === "utf8sig") return { ...UTF8, name, decode: decoder("utf-8", false), mark: Buffer.from("\uFEFF") };
  if (key === "utf16le") return { ...UTF16, name };
  if (key === "utf16be") return { name, decode: decoder("utf-16be"), encode: (text) => UTF16.encode(text)?.swap16() };
  if (key === "utf16") {
    const decode = (bytes: Uint8Array): string => decoder(bytes[0] === 0xfe ? "utf-16be" : "utf-16le", false)(bytes);
    return { ...UTF16, name, decode, mark: UTF16.encode("\uFEFF") };
  }
  // The web's decoder takes these two names for Windows-1252.
  if (/^(latin1?|iso88591)$/.test(key)) return singleByte(name, (bytes) => Buffer.from(bytes).toString("latin1"));
  if (/^(us)?ascii$/.test(key))
    return singleByte(name, (bytes) => UTF8.decode(bytes.map((byte) => (byte < 128 ? byte : 255))));
  try {
    return singleByte(name, decoder(new TextDecoder(key === "shiftjis" ? "sjis" : name.replaceAll("_", "-")).encoding));
  } catch {
    return undefined;
  }
}

/** Writes by a table of what each byte reads as, so of a multi-byte encoding it writes only the single bytes. */
function singleByte(name: string, decode: Encoding["decode"]): Encoding {
  const encode = (text: string): Buffer | undefined => {
    const table = new Map(Array.from({ length: 256 }, (_, byte) => [tryDecode(decode, Uint8Array.of(byte)), byte]));
    const bytes = [...text].map((char) => table.get(char));
    return bytes.every((byte) => byte !== undefined) ? Buffer.from(bytes) : undefined;
  };
  return { name, decode, encode };
}

function tryDecode(decode: Encoding["decode"], bytes: Uint8Array): string | undefined {
  try {
    return decode(bytes);
  } catch {
    return undefined;
  }
}

/** A source file's text, with every line ending as a line feed. With no encoding named, it is UTF-8 or marked UTF-16. */
export function decodeFile(bytes: Uint8Array, encoding: Encoding | undefined, path: string): string {
  const isMarkedUtf16 =
    !encoding && bytes[0] !== bytes[1] && bytes.length > 1 && bytes.slice(0, 2).every((byte) => byte >= 0xfe);
  const text = isMarkedUtf16 ? decodeText(bytes, path) : tryDecode((encoding ?? UTF8).decode, bytes);
  if (text !== undefined) return text.replace(/\r\n?/g, "\n");
  throw new HaftError("invalid_input", `${path} is not text in ${(encoding ?? UTF8).name}`, {
    hint: 'Set the source\'s "encoding", such as cp1252, or leave the file out.',
  });
}

/** The bytes of a sink's text, without the mark that a new file starts with. */
export function encodeFile(text: string, encoding: Encoding | undefined, path: string): Buffer {
  const bytes = (encoding ?? UTF8).encode(text);
  if (bytes) return bytes;
  throw new HaftError("invalid_input", `the text for ${path} cannot be written in ${encoding?.name}`, {
    hint: 'Leave out the sink\'s "encoding", to write UTF-8.',
  });
}
