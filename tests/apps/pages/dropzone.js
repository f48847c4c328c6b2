import { Dropzone } from "dropzone";
import "dropzone/dist/dropzone.css";

const app = document.querySelector("#app");
app.innerHTML = '<div class="dropzone"></div><ul id="received"></ul>';
new Dropzone(".dropzone", { url: "/upload" }).on("success", (_, answer) => {
  app.lastChild.insertAdjacentHTML("beforeend", answer);
});
