import ElementPlus from "element-plus";
import "element-plus/dist/index.css";
import { createApp } from "vue/dist/vue.esm-bundler.js";
import { app, fields, heading, products } from "./products.js";

const template = `
  <el-table :data="products.slice((page - 1) * 10, page * 10)" style="width: 100%">
    <el-table-column v-for="field in fields" :prop="field" :label="heading(field)" />
  </el-table>
  <el-pagination v-model:current-page="page" layout="prev, pager, next" :total="products.length" />`;

createApp({ template, data: () => ({ products, fields, page: 1 }), methods: { heading } })
  .use(ElementPlus)
  .mount(app);
