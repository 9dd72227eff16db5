from django.apps import AppConfig


class TextractConfig(AppConfig):
    name = "docflow.compat.textract"

    def ready(self) -> None:
        from docflow.compat.textract.topics import check_destinations

        check_destinations()
