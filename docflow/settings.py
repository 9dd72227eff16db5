"""Django's settings. What an operator may change comes from the environment: docs/settings.md."""

import socket

from platformdirs import user_data_path

from docflow import environment
from docflow.pipeline.capacity import default_workers

DATA_DIR = environment.folder("DOCFLOW_DATA_DIR", user_data_path("docflow"))
STORAGE_DIR = environment.folder("DOCFLOW_STORAGE", DATA_DIR / "files")
# Pipes and scratch files, which mean nothing to another machine that shares the data folder.
RUN_DIR = DATA_DIR / "run" / socket.gethostname()

BIND = environment.address("DOCFLOW_BIND", "127.0.0.1:8085")
WORKERS = environment.number("DOCFLOW_WORKERS", default_workers(), least=0)
TASK_TIMEOUT = environment.number("DOCFLOW_TASK_TIMEOUT", 600)
ATTEMPTS = environment.number("DOCFLOW_ATTEMPTS", 3)
LEASE_SECONDS = environment.number("DOCFLOW_LEASE", 20)
CALLBACK_ALLOW = environment.items("DOCFLOW_CALLBACK_ALLOW")
CALLBACK_TIMEOUT = environment.number("DOCFLOW_CALLBACK_TIMEOUT", 30)
OPEN_NETWORKS = environment.network_clients("DOCFLOW_OPEN_NETWORKS")

SECRET_KEY = environment.text("DOCFLOW_SECRET_KEY") or environment.generated_secret(
    DATA_DIR / "secret-key"
)

# A service for this machine alone answers to no other name, so that a web page cannot reach it
# by pointing a name of its own at the loopback address.
LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS = LOOPBACK_HOSTS + (
    environment.items("DOCFLOW_HOSTS")
    or ([] if BIND[0] in ("localhost", "127.0.0.1", "::1") else ["*"])
)

DATABASES = {"default": environment.database("DATABASE_URL", DATA_DIR / "docflow.sqlite3")}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"

INSTALLED_APPS = [
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_q",
    "rest_framework",
    "docflow.accounts",
    "docflow.buckets",
    "docflow.deliveries",
    "docflow.search",
    "docflow.jobs",
    "docflow.workers",
    "docflow.api",
    "docflow.compat.enhancer",
    "docflow.compat.nlpipe",
    "docflow.compat.ocr_service",
    "docflow.compat.textract",
    "docflow.dashboard",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

ROOT_URLCONF = "docflow.urls"
APPEND_SLASH = False  # the redirect would lose a POST's body
LOGIN_REDIRECT_URL = "/admin/"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # served from the installed packages, with nothing to collect

STORAGES = {
    "default": {"BACKEND": "docflow.storage.DurableFolder", "OPTIONS": {"location": STORAGE_DIR}},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_HANDLERS = ["docflow.jobs.uploads.LimitedUploadHandler"]
FILE_UPLOAD_TEMP_DIR = RUN_DIR / "uploads"
FILE_UPLOAD_TEMP_DIR.mkdir(parents=True, exist_ok=True)
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 2**20
DATA_UPLOAD_MAX_NUMBER_FILES = 1  # a second file would be dropped without a word

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["docflow.api.authentication.ClientAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["docflow.api.authentication.IsClient"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "EXCEPTION_HANDLER": "docflow.api.errors.error_response",
}

UNFOLD = {"SITE_TITLE": "docflow", "SITE_HEADER": "docflow", "SITE_URL": None}

# django-q2 only keeps the worker processes alive: the queue is the task table.
Q_CLUSTER = {
    "name": "docflow",
    "broker_class": "docflow.workers.cluster.ShiftBroker",
    "workers": WORKERS,
    "queue_limit": 1,
    "save_limit": -1,
    "recycle": 2**62,  # a recycled worker would lose its warm engine
    "scheduler": False,
    "timeout": 2 * TASK_TIMEOUT + 300,  # a backstop, since workers time their own tasks
    "retry": 2 * TASK_TIMEOUT + 600,
    "log_level": "WARNING",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "docflow": {"level": "INFO"},
        "django": {"handlers": [], "level": "ERROR"},
    },
}
