// For every page, the login and the admin's own forms included.

// The server shows times in this zone.
document.cookie = `timezone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/admin/; samesite=lax; max-age=31536000`;

/** The theme makes some controls of plain elements, which a keyboard cannot reach. */
function openThemeToKeyboard() {
  const names = { dock_to_right: "Show or hide the menu", close: "Close the menu" };
  for (const control of document.querySelectorAll("#page :is(span, div, a:not([href]))[x-on\\:click]")) {
    control.tabIndex = 0;
    control.role = "button";
    control.ariaLabel = names[control.textContent.trim()] ?? null;
    control.addEventListener("keydown", (event) => {
      if (event.target !== control || !["Enter", " "].includes(event.key)) return;
      event.preventDefault();
      control.click();
    });
  }
  for (const icon of document.querySelectorAll("#nav-sidebar-apps .material-symbols-outlined")) {
    icon.ariaHidden = "true";
  }
}

addEventListener("DOMContentLoaded", openThemeToKeyboard);
