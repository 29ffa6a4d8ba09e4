// Starts `threadchart lsp`. All the rest is the server's.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const NAME = "threadchart";

/** @type {LanguageClient | undefined} */
let client;
/** Restarts take turns, so that two servers never run at once. */
let restarted = Promise.resolve();

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  const outputChannel = vscode.window.createOutputChannel(NAME);
  const restart = () => (restarted = restarted.then(deactivate).then(() => start(outputChannel)));
  context.subscriptions.push(
    outputChannel,
    vscode.commands.registerCommand(`${NAME}.restart`, restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(NAME) && restart()),
  );
  return restart();
}

/** @param {vscode.OutputChannel} outputChannel */
async function start(outputChannel) {
  const settings = vscode.workspace.getConfiguration(NAME);
  const command = settings.get("path", NAME) || NAME;
  client = new LanguageClient(
    NAME,
    { command, args: ["lsp"] },
    {
      documentSelector: ["java", "rust"].map((language) => ({ scheme: "file", language })),
      initializationOptions: { coverageHints: settings.get("coverageHints", true) },
      outputChannel,
    },
  );
  try {
    await client.start();
  } catch {
    client = undefined;
    vscode.window.showErrorMessage(`Cannot run "${command} lsp". Install threadchart, or set threadchart.path.`);
  }
}

async function deactivate() {
  // A server that has already gone cannot be stopped, and need not be.
  await client?.dispose().catch(() => {});
  client = undefined;
}

module.exports = { activate, deactivate };
