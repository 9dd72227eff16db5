from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "docflow.operations"

    def ready(self) -> None:
        from docflow.jobs.signals import job_ended
        from docflow.operations import digest, tallies

        job_ended.connect(tallies.count)
        job_ended.connect(digest.note_failure)
