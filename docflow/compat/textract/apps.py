from django.apps import AppConfig


class TextractConfig(AppConfig):
    name = "docflow.compat.textract"

    def ready(self) -> None:
        from docflow.compat.textract.completion import post_completion
        from docflow.compat.textract.topics import check_destinations
        from docflow.jobs.signals import job_ended

        check_destinations()
        job_ended.connect(post_completion)
