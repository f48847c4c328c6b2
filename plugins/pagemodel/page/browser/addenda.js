// Lets the scripts after this one add to a snapshot what they know at that very moment.
(() => {
  const tools = globalThis.__pagemodel;
  const { snapshot } = tools;
  const reporters = new Map();

  tools.alsoReport = (name, reporter) => reporters.set(name, reporter);

  tools.snapshot = async (...given) => {
    const copying = snapshot(...given);
    const addenda = Object.fromEntries([...reporters].map(([name, reporter]) => [name, reporter()]));
    return { ...(await copying), ...addenda };
  };
})();
