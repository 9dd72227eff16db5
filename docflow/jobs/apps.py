from django.apps import AppConfig


class JobsConfig(AppConfig):
    name = "docflow.jobs"

    def ready(self) -> None:
        from docflow.jobs import protocols

        protocols.import_handlers()
