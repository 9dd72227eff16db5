from django.apps import AppConfig


class EnhancerConfig(AppConfig):
    name = "docflow.compat.enhancer"

    def ready(self) -> None:
        from docflow.compat.enhancer.results import post_results
        from docflow.jobs.signals import job_ended

        job_ended.connect(post_results)
