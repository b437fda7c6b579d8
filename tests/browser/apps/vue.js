// A manual whose tabs are plain buttons, with no ARIA roles, around a `v-if`.
import { createApp } from "vue/dist/vue.esm-bundler.js";

createApp({
  data: () => ({ page: null, open: 0 }),
  async mounted() {
    this.page = await (await fetch("/data/home.json")).json();
  },
  template: `
    <p v-if="!page">Loading...</p>
    <main v-else>
      <h1>{{ page.title }}</h1>
      <p>{{ page.intro }}</p>
      <pre><code>{{ page.code }}</code></pre>
      <div class="tabs">
        <button v-for="([label], at) in page.tabs" :class="{ active: at === open }" @click="open = at">{{ label }}</button>
      </div>
      <template v-for="([, text], at) in page.tabs"><pre v-if="at === open">{{ text }}</pre></template>
      <template v-for="[question, answer] in page.questions"><h2>{{ question }}</h2><p>{{ answer }}</p></template>
    </main>`,
}).mount("#app");
