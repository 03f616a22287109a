/** The browser gives it another name if that one is taken. */
export function download(name: string, contents: BlobPart[]): void {
  const href = URL.createObjectURL(new Blob(contents, { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
