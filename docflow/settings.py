"""Django's settings. What an operator may change comes from the environment: docs/settings.md."""

import socket
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

from django.http.request import split_domain_port
from platformdirs import user_data_path

from docflow.core import environment
from docflow.dashboard import theme
from docflow.pipeline import capacity, limits

# The wheel has templates/ and static/ inside this package, and a checkout has them beside it.
PACKAGE = Path(__file__).parent
ASSETS = PACKAGE if (PACKAGE / "templates").exists() else PACKAGE.parent

DATA_DIR = environment.folder("DOCFLOW_DATA_DIR", user_data_path("docflow"))
STORAGE = environment.text("DOCFLOW_STORAGE")
CACHE_BYTES = environment.number("DOCFLOW_CACHE_MB", 2048) * 2**20
# Pipes and scratch files, which mean nothing to another machine that shares the data folder.
RUN_DIR = DATA_DIR / "run" / socket.gethostname()
RUN_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

BIND = environment.address("DOCFLOW_BIND", "127.0.0.1:8085")
WORKERS = environment.number("DOCFLOW_WORKERS", capacity.default_workers(), least=0)
TASK_TIMEOUT = environment.number("DOCFLOW_TASK_TIMEOUT", limits.DEFAULT_TIMEOUT)
ATTEMPTS = environment.number("DOCFLOW_ATTEMPTS", limits.DEFAULT_ATTEMPTS)
environment.number("DOCFLOW_MEMORY_CAP_MB", capacity.DEFAULT_MEMORY_CAP_MB)  # engines read it
MAX_WAITING_JOBS = environment.number("DOCFLOW_MAX_WAITING_JOBS", 100_000)
LEASE_SECONDS = environment.number("DOCFLOW_LEASE", 20)
TEXT_MODULES = environment.items("DOCFLOW_TEXT_MODULES")
CALLBACK_ALLOW = environment.hosts_and_networks("DOCFLOW_CALLBACK_ALLOW")
CALLBACK_TIMEOUT = environment.number("DOCFLOW_CALLBACK_TIMEOUT", 30)
OPEN_NETWORKS = environment.network_clients("DOCFLOW_OPEN_NETWORKS")
TOPICS = environment.topics("DOCFLOW_TOPICS")
RETRY_INTERVAL = environment.number("DOCFLOW_RETRY_INTERVAL", 30)
BUCKETS = environment.items("DOCFLOW_BUCKETS")
WATCHES = environment.items("DOCFLOW_WATCH")
WATCH_POLL = environment.number("DOCFLOW_WATCH_POLL", 10)
WATCH_SETTLE = environment.number("DOCFLOW_WATCH_SETTLE", 5)
ENHANCER_ORIGIN = environment.text("DOCFLOW_ENHANCER_ORIGIN", "*")
MIN_FREE_BYTES = environment.number("DOCFLOW_MIN_FREE_MB", 512, least=0) * 2**20
ERASE_GRACE = environment.number("DOCFLOW_ERASE_GRACE", 600, least=0)
METRICS_TOKEN = environment.text("DOCFLOW_METRICS_TOKEN")

MAIL_TO = environment.items("DOCFLOW_MAIL_TO")
MAIL_INTERVAL = environment.number("DOCFLOW_MAIL_INTERVAL", 3600)
DEFAULT_FROM_EMAIL = environment.text("DOCFLOW_MAIL_FROM", f"docflow@{socket.gethostname()}")
EMAIL_TIMEOUT = 30
vars().update(environment.mail_server("DOCFLOW_MAIL_URL", MAIL_TO))

SECRET_KEY = environment.text("DOCFLOW_SECRET_KEY") or environment.generated_secret(
    DATA_DIR / "secret-key"
)

# A service for this machine alone answers to no other name, so that a web page cannot reach it
# by pointing a name of its own at the loopback address.
LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
IS_LOCAL = BIND[0] in ("localhost", "127.0.0.1", "::1")
HOSTS = environment.items("DOCFLOW_HOSTS")
PUBLIC_URL = environment.public_url()
# Only through a proxy could a service on the loopback address be called by another name.
PROXIES = environment.proxies(is_needed=bool(PUBLIC_URL or (IS_LOCAL and HOSTS and OPEN_NETWORKS)))
if PUBLIC_URL:
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    HOSTS.append(split_domain_port(SECURE_SSL_HOST)[0])
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    # Probes and programs may still call directly, and a redirect would lose a POST's body.
    SECURE_REDIRECT_EXEMPT = [r"^(?!admin/)"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
ALLOWED_HOSTS = LOOPBACK_HOSTS + (HOSTS or ([] if IS_LOCAL else ["*"]))
NLPIPE_GUEST = environment.text("DOCFLOW_NLPIPE_GUEST")

DATABASES = {"default": environment.database("DATABASE_URL", DATA_DIR / "docflow.sqlite3")}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"

INSTALLED_APPS = [
    "docflow.dashboard",
    "unfold.apps.BasicAppConfig",
    "docflow.dashboard.apps.SiteConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_q",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "docflow.accounts",
    "docflow.watch",
    "docflow.deliveries",
    "docflow.search",
    "docflow.jobs",
    "docflow.invoices",
    "docflow.workers",
    "docflow.operations",
    "docflow.api",
    "docflow.compat.enhancer",
    "docflow.compat.nlpipe",
    "docflow.compat.ocr_service",
    "docflow.compat.textract",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "docflow.dashboard.middleware.AnonymousBodyLimitMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
    "docflow.dashboard.middleware.DatabaseOutageMiddleware",
]

ROOT_URLCONF = "docflow.urls"
APPEND_SLASH = False  # the redirect would lose a POST's body
LOGIN_REDIRECT_URL = "/admin/"

FORM_RENDERER = "django.forms.renderers.TemplatesSetting"  # so that templates/ can restyle widgets
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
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

AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
# Wrong passwords pause one name from one source, and only for a while.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "docflow.dashboard.throttling.source"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "dashboard/paused.html"
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # served from the installed packages, with nothing to collect

STORAGES = {
    "default": (
        {"BACKEND": "docflow.core.storage.CachedS3", "OPTIONS": {"url": STORAGE}}
        if STORAGE.startswith("s3://")
        else {
            "BACKEND": "docflow.core.storage.DurableFolder",
            "OPTIONS": {"location": environment.folder("DOCFLOW_STORAGE", DATA_DIR / "files")},
        }
    ),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_HANDLERS = ["docflow.web.uploads.LimitedUploadHandler"]
FILE_UPLOAD_TEMP_DIR = RUN_DIR / "uploads"
FILE_UPLOAD_TEMP_DIR.mkdir(parents=True, exist_ok=True)
FILE_UPLOAD_PERMISSIONS = 0o640  # of stored files, which machines may share through a group
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 2**20
DATA_UPLOAD_MAX_NUMBER_FILES = 1  # a second file would be dropped without a word

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["docflow.api.authentication.ClientAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["docflow.api.authentication.IsClient"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "EXCEPTION_HANDLER": "docflow.api.errors.error_response",
    "DEFAULT_SCHEMA_CLASS": "docflow.api.openapi.Operation",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "docflow",
    "DESCRIPTION": "Send a PDF, a scan or a photo. Get a searchable PDF, text, tables and fields.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "COMPONENT_SPLIT_PATCH": False,
    "ENUM_NAME_OVERRIDES": {
        "JobStatus": "docflow.jobs.models.Job.Status",
        "InvoiceStatus": "docflow.invoices.models.Status",
    },
    "PREPROCESSING_HOOKS": ["docflow.api.openapi.files_without_slash"],
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        "docflow.api.openapi.forms_ready_to_send",
    ],
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SWAGGER_UI_DIST": "SIDECAR",  # from the installed package, not from another host
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

UNFOLD = theme.UNFOLD

# django-q2 only keeps the worker processes alive: the queue is the task table.
Q_CLUSTER = {
    "name": "docflow",
    "broker_class": "docflow.workers.cluster.WorkerLoopBroker",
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
    "formatters": {"plain": {"()": "docflow.operations.logs.RedactingFormatter"}},
    "filters": {"skip_unavailable": {"()": "docflow.operations.logs.SkipUnavailable"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "docflow": {"level": environment.choice("DOCFLOW_LOG_LEVEL", "INFO", "DEBUG", "WARNING")},
        "django": {"handlers": [], "level": "ERROR"},
        "django.request": {"filters": ["skip_unavailable"]},
    },
}
