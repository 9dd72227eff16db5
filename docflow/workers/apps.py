from django.apps import AppConfig


class WorkersConfig(AppConfig):
    name = "docflow.workers"

    def ready(self) -> None:
        from docflow.jobs.signals import job_ended
        from docflow.workers.drops import post_results

        job_ended.connect(post_results)
