"""The theme's settings. The service's settings import this, so it loads no model."""

from django.templatetags.static import static

BLUE = {
    "50": "#eff6ff",
    "100": "#dbeafe",
    "200": "#bfdbfe",
    "300": "#93c5fd",
    "400": "#60a5fa",
    "500": "#3b82f6",
    "600": "#2563eb",
    "700": "#1d4ed8",
    "800": "#1e40af",
    "900": "#1e3a8a",
    "950": "#172554",
}

UNFOLD = {
    "SITE_TITLE": "docflow",
    "SITE_HEADER": "docflow",
    "SITE_SYMBOL": "document_scanner",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "href": lambda request: static("dashboard/icon.svg")}],
    "SHOW_HISTORY": False,
    "COLORS": {"primary": BLUE},
    "STYLES": [lambda request: static("dashboard/dashboard.css")],
    "SCRIPTS": [
        lambda request: static("dashboard/theme.js"),
        lambda request: static("dashboard/csrf.js"),
    ],
}
