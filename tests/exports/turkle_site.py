"""Serve Turkle on loopback: python turkle_site.py FOLDER PORT. Its wheel holds only the Django app."""

import sys
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command

APPS = ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles", "humanize"]
PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
    "turkle.utils.turkle_vars",
]
urlpatterns = []


def staying_here(respond):
    """Turkle's pages can fetch nothing from elsewhere. Routing in the browser would turn off its cache."""

    def with_policy(request):
        response = respond(request)
        response["Content-Security-Policy"] = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data:"
        return response

    return with_policy


def serve(folder, port):
    settings.configure(
        SECRET_KEY="test",
        DEBUG=True,
        ROOT_URLCONF=__name__,
        STATIC_URL="/static/",
        USE_TZ=True,
        X_FRAME_OPTIONS="SAMEORIGIN",
        DEFAULT_AUTO_FIELD="django.db.models.AutoField",
        TURKLE_AUTO_ACCEPT_DEFAULT=True,
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / "turkle.db"}},
        INSTALLED_APPS=[
            "turkle",
            *(f"django.contrib.{app}" for app in APPS),
            *("guardian", "djaa_list_filter2", "rest_framework", "rest_framework.authtoken"),
        ],
        MIDDLEWARE=[
            f"{__name__}.staying_here",
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": PROCESSORS},
            }
        ],
        AUTHENTICATION_BACKENDS=[
            "django.contrib.auth.backends.ModelBackend",
            "guardian.backends.ObjectPermissionBackend",
        ],
        MIGRATION_MODULES=dict.fromkeys(["turkle", "guardian", "authtoken", *APPS]),  # they take seconds
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    )
    django.setup()
    from django.contrib import admin
    from django.contrib.auth.models import User
    from django.urls import include, path

    urlpatterns.append(path("admin/", admin.site.urls))
    urlpatterns.extend(path("", include(urls)) for urls in ("django.contrib.auth.urls", "turkle.urls"))
    call_command("migrate", run_syncdb=True, verbosity=0)
    User.objects.create_superuser("ann", password="secret")
    call_command("runserver", f"127.0.0.1:{port}", use_reloader=False, skip_checks=True)


if __name__ == "__main__":
    serve(Path(sys.argv[1]), sys.argv[2])
