// Two fields for a date picker, and the day that the library itself reports.
export const START = new Date(2026, 5, 15);

document.querySelector("#app").innerHTML =
  '<p><input id="plain" readonly></p><p><input id="foreign"></p><output>none</output>';

export const plain = document.querySelector("#plain");
export const foreign = document.querySelector("#foreign");

export function report(date) {
  document.querySelector("output").textContent = date?.toLocaleDateString("sv") ?? "none";
}
