from django.apps import AppConfig
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from analysis.nlp import BrokenModule, known_names


class NlpipeConfig(AppConfig):
    name = "docflow.compat.nlpipe"

    def ready(self) -> None:
        """A misspelt module stops the start, not every request."""
        try:
            known = known_names()
        except BrokenModule as error:
            raise ImproperlyConfigured(f"DOCFLOW_MODULES: {error}") from error
        if unknown := set(settings.TEXT_MODULES).difference(known, ["none"]):
            raise ImproperlyConfigured(
                f"DOCFLOW_TEXT_MODULES names {', '.join(sorted(unknown))}. "
                f"Choose from {', '.join(known)}, or say none."
            )
