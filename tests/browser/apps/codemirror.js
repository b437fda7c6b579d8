import { basicSetup, EditorView } from "codemirror";

window.edit = (parent, doc) =>
  new EditorView({ parent, doc, extensions: [basicSetup, EditorView.theme({ "&": { height: "200px" } })] });
