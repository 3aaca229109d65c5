// Calls to the service. The API key lives only in this tab's memory.
const TRIES_WHEN_BUSY = 30;
let apiKey = "";

export function setApiKey(key) {
  apiKey = key;
}

export async function call(path, body) {
  const isFile = body instanceof Blob;
  const request = {
    method: body ? "POST" : "GET",
    body: isFile ? body : body && JSON.stringify(body),
    headers: {
      ...(apiKey && { Authorization: `Bearer ${apiKey}` }),
      ...(!isFile && { "Content-Type": "application/json" }),
    },
  };
  for (let tries = 1; ; tries++) {
    const response = await fetch(path, request);
    if (response.ok) return response;
    if (response.status !== 429 || tries === TRIES_WHEN_BUSY) {
      const { error } = await response.json();
      throw Object.assign(new Error(error.message), { status: response.status });
    }
    await new Promise((resume) => setTimeout(resume, 1000 * response.headers.get("Retry-After")));
  }
}

export async function predict(texts) {
  return (await (await call("v1/predict", { texts, spans: true })).json()).predictions;
}

export async function download(name, columns, rows) {
  const file = await (await call("review/save", { columns, rows })).blob();
  const link = Object.assign(document.createElement("a"), { download: name });
  link.href = URL.createObjectURL(file);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
