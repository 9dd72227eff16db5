from django.apps import AppConfig


class WatchConfig(AppConfig):
    name = "docflow.watch"
    label = "buckets"  # stored tables, migrations and permissions have this name
