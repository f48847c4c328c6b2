import { problem } from "./widgets.js";

export default (main, given) => main.replaceChildren(problem(new Error(given.problem)));
