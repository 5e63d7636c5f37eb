import { expect, test } from "bun:test";
import { callsIn, edgesOf } from "./support.ts";

const MONEY = "export function price(c) {}\nexport function tax(c) {}\nexport class Item { total() {} }";

test("Vue's script setup: imports, expressions, tags in both cases, handlers, directives, loops and styles", async () => {
  const edges = await edgesOf({
    "money.ts": MONEY,
    "CartRow.vue": "<template><li /></template>",
    "Button.vue": "<template><button /></template>",
    "App.vue": `<script setup lang="ts">
import { price, tax, type Item } from "./money";
import CartRow from "./CartRow.vue";
import Button from "./Button.vue";
const { title } = defineProps<{ title: string; items: Item[] }>();
const label = price(<number>1)
const color = "red", input = ref(), id = 1;
const vAutoFocus = () => {};
function save() {}
function close() {}
function hidden() {}
</script>

<template>
  <!-- {{ hidden() }} -->
  <cart-row :key="item.total()" v-for="(item, i) in items" :id @click="save(); i++" @close="close" />
  <button v-auto-focus ref="input" :class="{ a: tax(1) > 0 }">hidden()</button>
  <template #row="{ hidden }">{{ hidden() }}</template>
  <p v-pre>{{ hidden() }}</p>
</template>

<style>p { color: v-bind(color) }</style>
`,
  });
  expect(edges).toEqual([
    "<module> & Item",
    "<module> & color",
    "App.vue::<template> & close",
    "App.vue::<template> & id",
    "App.vue::<template> & input",
    "App.vue::<template> & vAutoFocus",
    "App.vue::<template> > CartRow.vue::<template>",
    "App.vue::<template> > Item::total",
    "App.vue::<template> > save",
    "App.vue::<template> > tax",
    "label > price",
  ]);
});

test("Vue's Options API: the template and `this` see the component's members, and not the script's names", async () => {
  const edges = await edgesOf({
    "money.js": MONEY,
    "pager/index.vue": "<script>\nexport default { render() { return <b /> } }\n</script>",
    "App.vue": `<template>
  <pager @next="load(total | round)">{{ price(1) }} {{ fromMixin() }}</pager>
</template>
<script>
import { price } from "./money";
import Pager from "./pager";
export default defineComponent({
  components: { Pager },
  filters: { round() {} },
  computed: { total() { return this.price(2) } },
  created() { later(() => this.load()) },
  methods: { load() {}, price(c) { return price(c) } },
})
</script>`,
    "mixin.js": "export const mixin = { methods: { fromMixin() {} } }",
  });
  expect(edges).toEqual([
    "<template> & default::computed::total",
    "<template> & default::filters::round",
    "<template> > default::methods::load",
    "<template> > default::methods::price",
    "<template> > pager/index.vue::default",
    "<template> ? mixin::methods::fromMixin",
    "App.vue::default & pager/index.vue::default",
    "default::computed::total > default::methods::price",
    "default::created > default::methods::load",
    "default::methods::price > price",
  ]);
});

test("a component or function that is imported automatically, or named in a Pug template, is possibly used", async () => {
  const edges = await edgesOf({
    "components/status/Card.vue": "<template><p /></template>",
    "composables/user.ts": "export function useUser() {}",
    "page.vue": "<script setup>\nuseUser()\n</script>\n<template><LazyStatusCard /></template>",
    "pug.vue": '<template lang="pug">\np(@click="save")\n</template>\n<script setup>\nfunction save() {}\n</script>',
  });
  expect(edges).toEqual([
    "<module> ? useUser",
    "page.vue::<template> ? components/status/Card.vue::<template>",
    "pug.vue::<template> ? save",
  ]);
});

test("Svelte: blocks, directives, stores, snippets, and components as importers and as imported files", async () => {
  const edges = await edgesOf({
    "money.ts": `${MONEY}\nexport const cart = writable([]);`,
    "main.ts": 'import App, { preload } from "./App.svelte";\nnew App({}); preload();',
    "Row.svelte": "<script>\n  export let value;\n</script>",
    "App.svelte": `<script context="module">
  export function preload() {}
</script>
<script lang="ts">
  import { price, tax, cart, Item } from "./money";
  import Row from "./Row.svelte";
  const items: Item[] = [];
  let active = false;
  function tip() {}
  function key() {}
  function save() {}
  function hidden() {}
  $: sum = $cart.length;
</script>

{#each items as item, i (key(item))}
  {@const cost = item.total()}
  <Row class="a {price(cost)} }" use:tip class:active on:click|once={() => save(\`\${"}"}\`)} {...{ i }} />
{:else}
  {#await tax(/}/) then hidden}{hidden()}{:catch { hidden }}{hidden()}{/await}
{/each}
{#snippet row(hidden)}{hidden(sum)}{/snippet}
{@render row()}
`,
  });
  expect(edges).toEqual(
    [
      "App.svelte::<module> & cart",
      "App.svelte::<template> & active",
      "App.svelte::<template> & items",
      "App.svelte::<template> & tip",
      "App.svelte::<template> > Item::total",
      "App.svelte::<template> > Row.svelte::<template>",
      "App.svelte::<template> > key",
      "App.svelte::<template> > price",
      "App.svelte::<template> > save",
      "App.svelte::<template> > tax",
      "items & Item",
      "main.ts::<module> > App.svelte::<template>",
      "main.ts::<module> > preload",
    ]
      .map((edge) => edge.replace(/\S+::<module>/, "<module>"))
      .sort(),
  );
});

test("Astro: frontmatter, markup within expressions, and a client script with names of its own", async () => {
  const edges = await callsIn({
    "money.ts": MONEY,
    "Card.astro": "<slot />",
    "Widget.tsx": "export function Widget() { return <b /> }",
    "page.astro": `---
import { price, tax } from "./money";
import Card from "./Card.astro";
import * as ui from "./Widget";
function start() {}
---
<ul title=\`\${tax(1)}\`>
  {[1].map((n) => n < 2 && (
    <!-- Don't wrap. -->
    <li>It's <br> {n > 0 ? <Card a={{ b: price(n) }} /> : <></>}</li>
    <ui.Widget client:load {...n} />
  ))}
</ul>
<script>
  function start() {}
  start();
</script>
`,
  });
  expect(edges).toEqual([
    "<module> > start@15",
    "page.astro::<template> > Card.astro::<template>",
    "page.astro::<template> > Widget",
    "page.astro::<template> > price",
    "page.astro::<template> > tax",
  ]);
});

test("the aliases of SvelteKit and Nuxt need no generated tsconfig.json", async () => {
  const edges = await callsIn({
    "kit/svelte.config.js": "",
    "kit/src/lib/Card.svelte": "<p />",
    "kit/src/routes/+page.svelte": '<script>\nimport Card from "$lib/Card.svelte";\n</script>\n<Card />',
    "nuxt/nuxt.config.ts": "",
    "nuxt/app/money.ts": "export function price() {}",
    "nuxt/app/app.vue": '<script setup>\nimport { price } from "~/money";\nprice();\n</script>',
  });
  expect(edges).toEqual([
    "<module> > price",
    "kit/src/routes/+page.svelte::<template> > kit/src/lib/Card.svelte::<template>",
  ]);
});
