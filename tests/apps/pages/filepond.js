import { create } from "filepond";
import "filepond/dist/filepond.css";

const app = document.querySelector("#app");
app.innerHTML = '<input type="file" name="file" multiple><ul id="received"></ul>';
const onload = (answer) => app.lastChild.insertAdjacentHTML("beforeend", answer);
create(app.firstChild, { maxParallelUploads: 1, server: { process: { url: "/upload", onload } } });
