// A page that has asked where it is has not settled until it is told.
(() => {
  const tools = globalThis.__pagemodel;

  // Only where the model gives a place: otherwise the answer may never come.
  tools.awaitPositions = () => {
    for (const name of ["getCurrentPosition", "watchPosition"]) {
      tools.wrap(globalThis.Geolocation?.prototype, name, {
        apply(native, self, [found, failed, options]) {
          const release = tools.hold("position");
          const then = (callback) => (answer) => {
            release();
            callback?.(answer);
          };
          return native.call(self, then(found), then(failed), options);
        },
      });
    }
  };
})();
