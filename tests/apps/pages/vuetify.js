import "./process.js";
import "vuetify/styles";
import { createApp } from "vue/dist/vue.esm-bundler.js";
import { createVuetify } from "vuetify";
import { VApp, VDataTable } from "vuetify/components";
import { aliases, mdi } from "vuetify/iconsets/mdi-svg";
import { app, products } from "./products.js";

const template = '<v-app><v-data-table :items="products" /></v-app>';
const vuetify = createVuetify({ components: { VApp, VDataTable }, icons: { aliases, sets: { mdi } } });

createApp({ template, data: () => ({ products }) })
  .use(vuetify)
  .mount(app);
