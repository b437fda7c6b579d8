// A hash-routed manual whose tabs and accordion mount only the open panel, as Radix does.
import * as Accordion from "@radix-ui/react-accordion";
import * as Tabs from "@radix-ui/react-tabs";
import { Suspense, use } from "react";
import { createRoot } from "react-dom/client";

const manual = fetch(`/data${location.hash.slice(1) || "/home"}.json`).then((reply) => reply.json());
const Code = ({ children }) => (
  <pre>
    <code>{children}</code>
  </pre>
);

function Page() {
  const { title, intro, code, tabs = [], questions = [] } = use(manual);
  return (
    <article>
      <h1>{title}</h1>
      <p>{intro}</p>
      <Code>{code}</Code>
      {tabs.length > 0 && (
        <Tabs.Root defaultValue={tabs[0][0]}>
          <Tabs.List>
            {tabs.map(([label]) => (
              <Tabs.Trigger key={label} value={label}>
                {label}
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          {tabs.map(([label, text]) => (
            <Tabs.Content key={label} value={label}>
              <Code>{text}</Code>
            </Tabs.Content>
          ))}
        </Tabs.Root>
      )}
      <Accordion.Root type="single">
        {questions.map(([question, answer]) => (
          <Accordion.Item key={question} value={question}>
            <Accordion.Header>
              <Accordion.Trigger>{question}</Accordion.Trigger>
            </Accordion.Header>
            <Accordion.Content>
              <p>{answer}</p>
            </Accordion.Content>
          </Accordion.Item>
        ))}
      </Accordion.Root>
      <p>
        Go on with <a href="#/next">the next page</a> of the manual.
      </p>
    </article>
  );
}

createRoot(document.getElementById("root")).render(
  <main>
    <Suspense fallback={<p>Loading…</p>}>
      <Page />
    </Suspense>
  </main>,
);
