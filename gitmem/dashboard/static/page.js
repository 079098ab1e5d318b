// What every page has, served or exported. It runs before the first paint, so no theme flashes.
"use strict";

{
  const root = document.documentElement;
  root.classList.add("scripted");

  // A browser may refuse storage. The choice then lasts for one page.
  const attempt = (work) => {
    try {
      return work();
    } catch {
      return null;
    }
  };
  const chosen = attempt(() => localStorage.getItem("gitmem-theme"));
  if (chosen) root.dataset.theme = chosen;

  document.addEventListener("click", (event) => {
    if (!event.target.closest("#theme")) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
    root.dataset.theme = theme;
    // Back at the system's theme, the page follows the system again.
    attempt(() =>
      theme === system
        ? localStorage.removeItem("gitmem-theme")
        : localStorage.setItem("gitmem-theme", theme),
    );
  });

  document.addEventListener("keydown", (event) => {
    const search = document.getElementById("q");
    if (event.key === "/" && search && !event.target.closest("input, textarea, select")) {
      event.preventDefault();
      search.focus();
      search.select();
    }
  });
}
