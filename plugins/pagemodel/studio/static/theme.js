// Follows the light or dark mode chosen in Airflow. Not a module, so that it runs before the first paint.
(() => {
  const follow = () => {
    const chosen = localStorage.getItem("theme");
    document.documentElement.style.colorScheme = ["light", "dark"].includes(chosen) ? chosen : "";
  };
  follow();
  addEventListener("storage", follow);
})();
