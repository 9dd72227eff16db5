from django.apps import AppConfig


class OcrServiceConfig(AppConfig):
    name = "docflow.compat.ocr_service"

    def ready(self) -> None:
        from docflow.compat.ocr_service.callback import post_callback
        from docflow.jobs.signals import callback_due

        callback_due.connect(post_callback)
