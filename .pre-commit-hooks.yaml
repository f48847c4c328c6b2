- id: pagemodel-test
  name: pagemodel test
  description: Replays the page models that the changed files affect, offline.
  entry: pagemodel test
  language: python
  files: (?i)\.(ya?ml|json|warc\.gz)$
  require_serial: true # or a model that two of the files affect would be tested twice
