from django.apps import AppConfig


class ApiConfig(AppConfig):
    name = "docflow.api"

    def ready(self) -> None:
        from docflow.api.webhooks import post_webhook
        from docflow.jobs.signals import callback_due

        callback_due.connect(post_webhook)
