// Code editors draw only the lines in view, so their text is taken from the editor itself.

const EDITORS = ".cm-editor, .CodeMirror, .monaco-editor, .ace_editor";

function codeMirror6(editor) {
  const content = editor.querySelector(".cm-content");
  const view = content?.cmTile?.root?.view ?? content?.cmView?.rootView?.view ?? content?.cmView?.view;
  return view && { code: view.state.doc.toString(), language: content.dataset.language };
}

function codeMirror5({ CodeMirror: editor }) {
  return editor && { code: editor.getValue(), language: editor.getMode().name };
}

function ace({ env }) {
  return env?.editor && { code: env.editor.getValue(), language: env.editor.session.$modeId?.split("/").pop() };
}

function monaco(editor) {
  const language = editor.closest("[data-mode-id]")?.dataset.modeId;
  const models = editor.ownerDocument.defaultView.monaco?.editor?.getModels() ?? [];
  const model = models.find((model) => model.uri.toString() === editor.dataset.uri);
  const code = model ? model.getValue() : copiedFrom(editor.querySelector(".native-edit-context, .inputarea"));
  return code && { code, language };
}

/** A bundled Monaco has no global name, but answers "select all" and "copy". No clipboard is touched. */
function copiedFrom(input) {
  if (!input) return "";
  input.focus({ preventScroll: true });
  const modifier = navigator.userAgent.includes("Macintosh") ? "metaKey" : "ctrlKey";
  const event = { bubbles: true, cancelable: true, composed: true };
  input.dispatchEvent(new KeyboardEvent("keydown", { ...event, key: "a", keyCode: 65, [modifier]: true }));
  const clipboardData = new DataTransfer();
  input.dispatchEvent(new ClipboardEvent("copy", { ...event, clipboardData }));
  const code = clipboardData.getData("text/plain");
  return code && (navigator.userAgent.includes("Windows") ? code.replaceAll("\r\n", "\n") : code);
}

/** An editor's whole text and its language, if it will give them. */
function editorText(editor) {
  try {
    return codeMirror6(editor) || codeMirror5(editor) || ace(editor) || monaco(editor);
  } catch {
    return null;
  }
}
