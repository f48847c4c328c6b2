retries: 0
browser: {language: de}
steps:
  - goto: ${input}
  - values: {of: [plain, foreign], as: field}
  - values: {of: [2026-06-15, 2026-05-31, 2023-01-01, 2024-02-05, 2027-12-03], as: day}
  - fill: {css: "#${field}", value: "${day}"}
  - extract: {picked: output}
