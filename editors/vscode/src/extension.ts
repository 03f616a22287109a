// Starts the language server once a plot is open, with the Node that is in VS Code.

import { type ExtensionContext, type TextDocument, workspace } from "vscode";
import { DidChangeConfigurationNotification, LanguageClient, TransportKind } from "vscode-languageclient/node";

/** XML that may be ours. The server looks more closely, and leaves other files alone. */
const OUR_XML = /<([\w-]+:)?(plot|scenario|bindings|world)[\s>]/;

let client: LanguageClient | undefined;

export function activate(context: ExtensionContext): void {
  const startFor = (document: TextDocument) => {
    const { languageId } = document;
    if (client) return;
    if (languageId === "petriplot" || (languageId === "xml" && OUR_XML.test(document.getText()))) {
      client = newClient(context);
      void client.start();
    }
  };
  context.subscriptions.push(
    workspace.onDidOpenTextDocument(startFor),
    workspace.onDidSaveTextDocument(startFor),
  );
  workspace.textDocuments.forEach(startFor);
}

export function deactivate(): Promise<void> | undefined {
  return client?.stop();
}

function newClient(context: ExtensionContext): LanguageClient {
  const server = { module: context.asAbsolutePath("dist/server.js"), transport: TransportKind.stdio };
  const client = new LanguageClient("petriplot", "petriplot", server, {
    documentSelector: [
      { language: "petriplot", scheme: "file" },
      { language: "petriplot", scheme: "untitled" },
      { language: "xml", scheme: "file" },
    ],
  });
  const sendSettings = () => {
    const settings = { petriplot: workspace.getConfiguration("petriplot") };
    if (client.isRunning()) void client.sendNotification(DidChangeConfigurationNotification.type, { settings });
  };
  context.subscriptions.push(client.onDidChangeState(sendSettings), workspace.onDidChangeConfiguration(sendSettings));
  return client;
}
