// A manual of nested shadow roots, with slots, and a listing that only its style makes one.
import { css, html, LitElement } from "lit";

class Listing extends LitElement {
  static properties = { code: {} };
  static styles = css`div { white-space: pre; font-family: monospace } p { display: none }`;
  render = () => html`<div>${this.code}</div><p>Hidden by a shadow root's style.</p>`;
}

class Answer extends LitElement {
  render = () => html`<section><h2><slot name="question"></slot></h2><slot></slot></section>`;
}

class Manual extends LitElement {
  static properties = { page: { state: true }, open: { state: true } };
  async firstUpdated() {
    this.page = await (await fetch("/data/home.json")).json();
  }
  render() {
    if (!this.page) return html``;
    const { title, intro, code, tabs = [], questions = [] } = this.page;
    const open = this.open ?? 0;
    return html`<h1>${title}</h1><p>${intro}</p><x-listing .code=${code}></x-listing>
      <div role="tablist">${tabs.map(
        ([label], at) => html`<button role="tab" aria-selected=${at === open} @click=${() => (this.open = at)}>${label}</button>`,
      )}</div>
      <div role="tabpanel"><pre>${tabs[open]?.[1]}</pre></div>
      ${questions.map(([question, answer]) => html`<x-answer><p>${answer}</p><span slot="question">${question}</span></x-answer>`)}`;
  }
}

customElements.define("x-listing", Listing);
customElements.define("x-answer", Answer);
customElements.define("x-manual", Manual);
