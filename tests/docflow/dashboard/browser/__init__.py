"""The dashboard in Chromium. A console error or a request to another host fails any test."""
