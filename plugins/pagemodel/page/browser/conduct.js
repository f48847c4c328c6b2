// Notes what a page did that its markup does not show: the scripts and data that it loaded, and its use of local time.
(() => {
  const tools = globalThis.__pagemodel;
  const LOCAL_TIME = ["getHours", "getDate", "toString", "toLocaleString", "toLocaleDateString", "toLocaleTimeString"];
  let toldLocalTime = false;

  tools.watchLocalTime = () => {
    const note = () => {
      toldLocalTime = true;
    };
    for (const name of LOCAL_TIME) tools.onUse(Date.prototype, name, note);
    tools.onUse(Intl, "DateTimeFormat", note);
  };

  function loadedScripts() {
    const isScript = ({ initiatorType, name }) => initiatorType === "script" || /\.m?js(?:\?|$)/.test(name);
    return performance
      .getEntriesByType("resource")
      .filter(isScript)
      .map(({ name }) => name);
  }

  tools.conduct = () => ({
    grew_late: tools.grewLate(),
    told_local_time: toldLocalTime,
    scripts: loadedScripts(),
  });
})();
