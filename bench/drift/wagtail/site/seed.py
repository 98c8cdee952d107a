"""Creates the site's database, files and static assets in the working directory."""

import django
from django.core.files.base import ContentFile
from django.core.management import call_command


def fill():
    from django.contrib.auth.models import Group, User
    from news.models import ArticlePage, Author, SectionPage
    from wagtail.contrib.redirects.models import Redirect
    from wagtail.documents.models import Document
    from wagtail.models import Page

    admin = User.objects.create_superuser("admin", "admin@example.invalid", "admin", first_name="Ada", last_name="Marsh")
    for first, last in ("Ben", "Okafor"), ("Carla", "Ruiz"):
        user = User.objects.create_user(first.lower(), f"{first.lower()}@example.invalid", first_name=first, last_name=last)
        user.groups.add(Group.objects.get(name="Editors"))
    for name in "Dana Whitfield", "Emil Novak", "Farah Haddad":
        Author.objects.create(name=name)

    home = Page.objects.get(depth=2)
    home.title = home.draft_title = "Home"
    home.save()
    sections = {
        "News": ["Ferry timetable changes", "Lighthouse reopens", "Regatta results"],
        "Archive": [f"Bulletin {number:02}" for number in range(1, 56)],
        "Sandbox": [],
    }
    for title, articles in sections.items():
        section = home.add_child(instance=SectionPage(title=title))
        for article in articles:
            page = section.add_child(instance=ArticlePage(title=article, owner=admin))
            page.save_revision(user=admin, log_action=True).publish(user=admin)

    for title in "Annual report", "Style guide":
        Document.objects.create(title=title, file=ContentFile(title.encode(), name=f"{title.lower()}.txt"))
    Redirect.add_redirect("/ferries", "/news/ferry-timetable-changes/")
    Redirect.add_redirect("/regatta", "/news/regatta-results/")


if __name__ == "__main__":
    django.setup()
    call_command("makemigrations", "news", verbosity=0)
    call_command("migrate", verbosity=0)
    call_command("collectstatic", interactive=False, verbosity=0)
    fill()
    call_command("update_index", verbosity=0)
