// Small things that are pleasant to find again. A browser may refuse to store them, and nothing depends on that.

export function recall(key: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(`petriplot ${key}`) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(key: string, value: unknown): void {
  try {
    localStorage.setItem(`petriplot ${key}`, JSON.stringify(value));
  } catch (error) {
    console.warn(error);
  }
}
