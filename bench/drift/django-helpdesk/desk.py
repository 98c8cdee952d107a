"""A service desk on django-helpdesk, with its stock templates. usage: desk.py PORT"""

import re
import sys
from collections.abc import Callable
from importlib.metadata import version

import django
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, URLResolver, include, path

# Title, queue, status (1 open, 3 resolved, 4 closed), priority, owner.
TICKETS = [
    ("Printer jams on floor two", "hardware", 1, 2, "agent"),
    ("Laptop battery drains", "hardware", 1, 3, "bruno"),
    ("Monitor flickers", "hardware", 1, 4, None),
    ("Invoice shows wrong address", "billing", 1, 3, "agent"),
    ("Refund not received", "billing", 1, 1, None),
    ("Duplicate charge in March", "billing", 3, 2, "agent"),
    ("Keyboard missing keys", "hardware", 4, 5, "bruno"),
]
ARTICLES = [
    ("Accounts", "Reset a password", "How do I reset my password?", "Use the link on the sign-in page."),
    ("Accounts", "Change an address", "How do I change my address?", "Write to the billing team."),
    ("Devices", "Order a laptop", "How do I order a laptop?", "Ask your manager first."),
]

OLD = version("django-helpdesk").startswith("0.2.")
EXTRA_APPS = ["bootstrapform", "markdown_deux"] if OLD else ["bootstrap4form", "rest_framework"]

urlpatterns: list[URLPattern | URLResolver] = []

REMOTE_TAG = re.compile(rb'<script[^>]* src="(?:https?:)?//[^>]*></script>|<link[^>]* href="(?:https?:)?//[^>]*>')
View = Callable[[HttpRequest], HttpResponse]


def offline(view: View) -> View:
    """Drops the scripts and styles that some pages load from other hosts whatever the settings say."""

    def respond(request: HttpRequest) -> HttpResponse:
        response = view(request)
        if not response.streaming and response.get("Content-Type", "").startswith("text/html"):
            response.content = REMOTE_TAG.sub(b"", response.content)
        return response

    return respond


def configure() -> None:
    contrib = ["admin", "auth", "contenttypes", "sessions", "sites", "messages", "staticfiles", "humanize"]
    processors = [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
    ]
    settings.configure(
        DEBUG=True,
        SECRET_KEY="bench",
        SITE_ID=1,
        ROOT_URLCONF=__name__,
        USE_TZ=True,
        STATIC_URL="/static/",
        MEDIA_URL="/media/",
        MEDIA_ROOT="media",
        LOGIN_URL="/login/",
        INSTALLED_APPS=[*(f"django.contrib.{name}" for name in contrib), *EXTRA_APPS, "helpdesk"],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "desk.db"}},
        DEFAULT_AUTO_FIELD="django.db.models.AutoField",
        EMAIL_BACKEND="django.core.mail.backends.dummy.EmailBackend",
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
        HELPDESK_USE_CDN=False,
        HELPDESK_VIEW_A_TICKET_PUBLIC=True,
        HELPDESK_TEAMS_MODEL="auth.Group",
        HELPDESK_TEAMS_MIGRATION_DEPENDENCIES=[],
        MIDDLEWARE=[
            f"{__name__}.offline",
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "OPTIONS": {
                    "context_processors": processors,
                    "loaders": [("django.template.loaders.cached.Loader", ["django.template.loaders.app_directories.Loader"])],
                },
            }
        ],
    )
    django.setup()
    from django.contrib import admin
    from django.contrib.staticfiles.views import serve
    from django.views.decorators.cache import cache_control

    # The tables are made straight from the models, which is far quicker than migrating.
    settings.MIGRATION_MODULES = {app.label: None for app in apps.get_app_configs()}
    urlpatterns.append(path("static/<path:path>", cache_control(max_age=3600)(serve)))
    urlpatterns.append(path("admin/", admin.site.urls))
    urlpatterns.append(path("", include("helpdesk.urls")))


def seed() -> None:
    model = apps.get_model
    call_command("loaddata", "emailtemplate", verbosity=0)
    users = model("auth.User").objects
    users.create_superuser("agent", "agent@example.com", "servicedesk", first_name="Alma", last_name="Reyes")
    users.create_user("bruno", "bruno@example.com", "servicedesk", first_name="Bruno", last_name="Keller", is_staff=True)
    queues = {
        slug: model("helpdesk.Queue").objects.create(title=slug.title(), slug=slug, allow_public_submission=True)
        for slug in ("hardware", "billing", "general")
    }
    for title, queue, status, priority, owner in TICKETS:
        ticket = queues[queue].ticket_set.create(
            title=title,
            description=f"{title} since Monday.",
            submitter_email="carla@example.com",
            status=status,
            resolution="Done." if status > 1 else None,
            priority=priority,
            assigned_to=users.filter(username=owner).first(),
        )
        ticket.followup_set.create(title="Ticket Opened", comment="Reported by phone.", public=True)
    model("helpdesk.PreSetReply").objects.create(name="Ask for a restart", body="Please restart the device.")
    for name, title, question, answer in ARTICLES:
        category, _ = model("helpdesk.KBCategory").objects.get_or_create(
            title=name, slug=name.lower(), description=f"Help with {name.lower()}."
        )
        category.kbitem_set.create(title=title, question=question, answer=answer)


def main(port: str) -> None:
    configure()
    call_command("migrate", run_syncdb=True, verbosity=0)
    seed()
    call_command("runserver", f"127.0.0.1:{port}", use_reloader=False, use_static_handler=False)


if __name__ == "__main__":
    main(sys.argv[1])
