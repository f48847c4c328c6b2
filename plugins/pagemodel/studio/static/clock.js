// Moments as the studio spells them. Tables and charts all take the time zone from here.

/** The one chosen in Airflow if the browser knows it, else the browser's own. */
function chosenZone() {
  try {
    const timeZone = JSON.parse(localStorage.getItem("timezone")) ?? undefined;
    return new Intl.DateTimeFormat(undefined, { timeZone }).resolvedOptions().timeZone;
  } catch {
    return new Intl.DateTimeFormat().resolvedOptions().timeZone;
  }
}

export const zone = chosenZone();

/** `style` has the options of `Intl.DateTimeFormat`. */
export const clock = (style) => new Intl.DateTimeFormat(undefined, { ...style, timeZone: zone });
