// Bytes go to and from the core as a string, with a character for each.

export function toBytes(string: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(string.length);
  for (let at = 0; at < string.length; at++) bytes[at] = string.charCodeAt(at);
  return bytes;
}

export async function bytesIn(file: Blob): Promise<string> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  let string = "";
  // A call takes only so many arguments.
  for (let at = 0; at < bytes.length; at += 8192) string += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return string;
}
